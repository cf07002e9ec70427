/* The one table of trapped calls, which the filter, the server and the escort all go by. */
#include "harness/exec/server.h"
#include "harness/exec/shim/tag.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define ARG_IS(arg, value) .only = { (arg), UINT32_MAX, (value) }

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

	{ SYS_open, serve_open, .flags = ROUTE_NO_FOLDER },
	{ SYS_openat, serve_open, .flags = ROUTE_FD },
	{ SYS_openat2, serve_open, .flags = ROUTE_FD },
	{ SYS_stat, serve_stat, .flags = ROUTE_NO_FOLDER },
	{ SYS_lstat, serve_stat, .flags = ROUTE_NO_FOLDER },
	{ SYS_newfstatat, serve_stat, .flags = ROUTE_FD },
	{ SYS_fstat, serve_fstat, .flags = ROUTE_FD },
	{ SYS_statx, serve_statx, .flags = ROUTE_FD },
	{ SYS_access, serve_access, .flags = ROUTE_NO_FOLDER },
	{ SYS_faccessat, serve_access, .flags = ROUTE_FD },
	{ SYS_faccessat2, serve_access, .flags = ROUTE_FD },
	{ SYS_readlink, serve_readlink, .flags = ROUTE_NO_FOLDER },
	{ SYS_readlinkat, serve_readlink, .flags = ROUTE_FD },
	{ SYS_getxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_lgetxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_listxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_llistxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_getdents64, serve_getdents, .flags = ROUTE_FD },
	{ SYS_lseek, serve_lseek, .flags = ROUTE_FD },

	{ SYS_sched_getaffinity, serve_get_affinity, .flags = 0 },
	{ SYS_sched_setaffinity, serve_set_affinity, .flags = 0 },
	{ SYS_nanosleep, serve_sleep, .flags = ROUTE_VIRTUAL },
	{ SYS_clock_nanosleep, serve_sleep, .flags = ROUTE_VIRTUAL },
	/* A wait for no descriptor is a sleep; perf stat -I sleeps so. */
	{ SYS_poll, serve_sleep, ROUTE_VIRTUAL, ARG_IS(1, 0) },
	{ SYS_ppoll, serve_sleep, ROUTE_VIRTUAL, ARG_IS(1, 0) },
	{ SYS_pselect6, serve_sleep, ROUTE_VIRTUAL, ARG_IS(0, 0) },

	/* glibc makes this call first thing in each new process and thread. */
	{ SYS_set_robust_list, serve_arrival, .flags = ROUTE_UNESCORTED },
	{ SYS_execve, serve_exec, .flags = ROUTE_UNESCORTED | ROUTE_NO_FOLDER },
	{ SYS_execveat, serve_exec, .flags = ROUTE_UNESCORTED },
	{ SYS_exit, serve_exit, .flags = ROUTE_UNESCORTED },
	{ SYS_exit_group, serve_exit, .flags = ROUTE_UNESCORTED },
};

const struct route *route_next(const struct server *server, const struct route *route)
{
	const uint32_t unused = (server->request->virtual_clock ? 0 : ROUTE_VIRTUAL) |
				(server->escort ? ROUTE_UNESCORTED : 0);

	for (route = route ? route + 1 : routes; route < routes + COUNT_OF(routes); route++)
		if (!(route->flags & unused))
			return route;
	return NULL;
}

const struct route *route_match(const struct server *server, const uint64_t args[CALL_ARGS],
				struct trap *trap)
{
	for (const struct route *route = NULL; (route = route_next(server, route));) {
		const size_t shift = route->flags & ROUTE_NO_FOLDER ? 1 : 0;

		if (route->number != trap->number ||
		    (args[route->only.arg] & route->only.mask) != route->only.value ||
		    (route->flags & ROUTE_FD && args[route->fd_arg] < (uint64_t)server->first_fd))
			continue;
		trap->args[0] = (uint64_t)AT_FDCWD;
		memcpy(trap->args + shift, args, (CALL_ARGS - shift) * sizeof(*args));
		return route;
	}
	return NULL;
}
