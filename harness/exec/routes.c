/* The one table of trapped calls, which the filter, the server and the escort all go by. */
#include "harness/exec/server.h"
#include "harness/exec/trap/shim/tag.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

static const struct route routes[] = {
	{ SYS_perf_event_open, serve_perf_open, .flags = 0 },
	{ TAGGED_CALL, serve_perf_open, ARG_IS(5, CALL_TAG) },
	{ SYS_read, serve_read, .flags = ROUTE_FD },
	{ SYS_readv, serve_readv, .flags = ROUTE_FD },
	{ SYS_ioctl, serve_ioctl, .flags = ROUTE_FD },
	{ SYS_mmap, serve_mmap, ROUTE_FD, 4, { 3, MAP_ANONYMOUS, 0 } },
	{ SYS_prctl, serve_prctl, ARG_IS(0, PR_TASK_PERF_EVENTS_ENABLE) },
	{ SYS_prctl, serve_prctl, ARG_IS(0, PR_TASK_PERF_EVENTS_DISABLE) },

	{ SYS_dup, serve_dup, .flags = ROUTE_FD },
	{ SYS_fcntl, serve_dup, ROUTE_FD, ARG_IS(1, F_DUPFD) },
	{ SYS_fcntl, serve_dup, ROUTE_FD, ARG_IS(1, F_DUPFD_CLOEXEC) },
	{ SYS_dup2, serve_dup_onto, .flags = ROUTE_FD },
	{ SYS_dup3, serve_dup_onto, .flags = ROUTE_FD },

	{ SYS_lseek, serve_lseek, .flags = ROUTE_FD },

	{ SYS_sched_getaffinity, serve_get_affinity, .flags = 0 },
	{ SYS_sched_setaffinity, serve_set_affinity, .flags = 0 },
};

static const struct route virtual_routes[] = {
	{ SYS_nanosleep, serve_sleep, .flags = 0 },
	{ SYS_clock_nanosleep, serve_sleep, .flags = 0 },
	/* A wait for no descriptor is a sleep; perf stat -I sleeps so. */
	{ SYS_poll, serve_sleep, ARG_IS(1, 0) },
	{ SYS_ppoll, serve_sleep, ARG_IS(1, 0) },
	{ SYS_pselect6, serve_sleep, ARG_IS(0, 0) },
};

static const struct route unescorted_routes[] = {
	/* glibc makes this call first thing in each new process and thread. */
	{ SYS_set_robust_list, serve_arrival, .flags = 0 },
	{ SYS_execve, serve_exec, .flags = ROUTE_NO_FOLDER },
	{ SYS_execveat, serve_exec, .flags = 0 },
	{ SYS_exit, serve_exit, .flags = 0 },
	{ SYS_exit_group, serve_exit, .flags = 0 },
};

int server_add_routes(struct server *server)
{
	struct routes *all = &server->traps.routes;

	if (server->request->virtual_clock)
		TRY(routes_add(all, virtual_routes, COUNT_OF(virtual_routes), server));
	if (!server->escort)
		TRY(routes_add(all, unescorted_routes, COUNT_OF(unescorted_routes), server));
	return routes_add(all, routes, COUNT_OF(routes), server);
}
