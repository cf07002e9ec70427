/* The server's loop: trapped calls, signals and children. */
#include "harness/exec/server.h"

#include "core/base/quote.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* SECCOMP_IOCTL_NOTIF_SET_FLAGS and its SYNC_WAKE_UP, Linux 6.6: hand the CPU straight over. */
#define SET_NOTIFY_FLAGS SECCOMP_IOW(4, uint64_t)
#define WAKE_ON_SAME_CPU 1

#define KILL_PATIENCE_NS (5 * NS_PER_S)

enum { DEFAULT_FIRST_FD = 512, RECHECK_MS = 10, REPORTS_AT_ONCE = 64 };

static const int forwarded[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
				 SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH };

void server_meet_limit(struct server *server, enum limit limit, const char *line)
{
	if (!(server->limits_met & BIT(limit)))
		server->request->notify(line);
	server->limits_met |= BIT(limit);
}

static int choose_modes(struct server *server, struct diag *diag)
{
	const struct exec_request *request = server->request;
	const int untraceable = request->escort ? probe_ptrace() : 0;
	struct rlimit files;

	server->escort = request->escort && !untraceable;
	server->entrance = request->entrance;
	if (request->entrance == ENTRANCE_AUTO && !probe_perf_call())
		server->entrance = ENTRANCE_NOTIFY;
	else if (request->entrance == ENTRANCE_AUTO && !server->escort)
		server->entrance = ENTRANCE_PRELOAD;
	if (request->entrance == ENTRANCE_NOTIFY && probe_perf_call())
		return FAIL_AS(-EPERM, diag, NOWHERE,
			       "--entrance notify cannot work here: the host's filter refuses "
			       "perf_event_open");
	if (request->entrance == ENTRANCE_PTRACE && untraceable)
		return FAIL_AS(untraceable, diag, NOWHERE,
			       "--entrance ptrace cannot work here: the host refuses ptrace");
	if (untraceable)
		server_meet_limit(
			server, LIMIT_ESCORT,
			"the host refuses ptrace, so the program runs as with --no-escort");
	server->traps.first_fd = request->first_fd;
	if (server->traps.first_fd < 0)
		server->traps.first_fd = getrlimit(RLIMIT_NOFILE, &files)
						 ? DEFAULT_FIRST_FD
						 : (int)MIN(files.rlim_cur / 2, DEFAULT_FIRST_FD);
	return 0;
}

static int take_signals(struct server *server, struct diag *diag)
{
	const struct sigaction plain = { .sa_handler = SIG_DFL };
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	for (size_t i = 0; i < COUNT_OF(forwarded); i++)
		sigaddset(&set, forwarded[i]);
	server->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (server->signals < 0)
		return FAIL_AS(-EIO, diag, NOWHERE, "cannot watch signals: %s", strerror(errno));
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, &server->program_mask);
	sigaction(SIGCHLD, &plain, &server->program_sigchld);
	return 0;
}

static void serve_call(struct server *server)
{
	struct seccomp_notif call = { 0 };
	uint64_t args[CALL_ARGS];

	if (ioctl(server->traps.listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
		return; /* a signal has withdrawn it */
	memcpy(args, call.data.args, sizeof(args));
	struct trap trap = { &server->traps, tracee_adopt(server, (pid_t)call.pid, true),
			     &server->scratch, call.id, .number = call.data.nr };
	struct seccomp_notif_resp reply = { .id = call.id };
	int result = !trap.tracee && trap.number == SYS_perf_event_open ? -ENOMEM : CALL_PASS;

	for (size_t i = 0; trap.tracee && result == CALL_PASS && i < server->traps.routes.n; i++) {
		const struct bound_route *bound = &server->traps.routes.v[i];
		const size_t shift = bound->route->flags & ROUTE_NO_FOLDER ? 1 : 0;

		if (!route_matches(bound->route, trap.number, args, server->traps.first_fd))
			continue;
		trap.args[0] = (uint64_t)AT_FDCWD;
		memcpy(trap.args + shift, args, (CALL_ARGS - shift) * sizeof(*args));
		result = bound->route->serve(bound->self, &trap);
	}
	if (result == CALL_ANSWERED)
		return;
	if (result == CALL_PASS)
		reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else if (result < 0)
		reply.error = result;
	else
		reply.val = result;
	ioctl(server->traps.listener, SECCOMP_IOCTL_NOTIF_SEND,
	      &reply); /* fails if it was killed */
}

static void collect_children(struct server *server)
{
	for (int turn = 0; turn < REPORTS_AT_ONCE; turn++) {
		int status;
		const pid_t tid = waitpid(-1, &status, WNOHANG | __WALL);

		if (tid <= 0)
			return;
		struct tracee *tracee = tracee_find(&server->traps.tracees, tid);

		if (WIFSTOPPED(status)) {
			escort_stopped(server, tid, status);
		} else if (tracee) {
			tracee_end(server, tracee);
			tracee_remove(server, tracee);
		}
		if (tid == server->program && !WIFSTOPPED(status) && !server->ended) {
			server->outcome->status = status;
			server->ended = true;
		}
	}
	raise(SIGCHLD); /* a busy tracee must not keep the others waiting: come back after them */
}

/* The terminal signals the whole process group, and the program's own signals are not for it. */
static bool reached_program(const struct server *server, const struct signalfd_siginfo *info)
{
	if (info->ssi_code == SI_KERNEL)
		return info->ssi_signo != SIGALRM && info->ssi_signo != SIGHUP;
	return tracee_find(&server->traps.tracees, (pid_t)info->ssi_pid);
}

static void serve_signals(struct server *server)
{
	struct signalfd_siginfo infos[COUNT_OF(forwarded) + 2];
	const ssize_t size = read(server->signals, infos, sizeof(infos));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*infos); i++)
		if (infos[i].ssi_signo != SIGCHLD && !server->ended &&
		    !reached_program(server, &infos[i]))
			kill(server->program, (int)infos[i].ssi_signo);
	collect_children(server);
}

static int serve_program(struct server *server, struct diag *diag)
{
	/* Under the virtual clock a close takes effect at the next call, however soon it is seen.
	 */
	struct pollfd sources[] = {
		{ server->traps.listener, POLLIN, 0 },
		{ server->signals, POLLIN, 0 },
		{ server->request->virtual_clock ? -1 : server->closes, POLLIN, 0 },
	};

	while (!server->ended) {
		const int timeout = escort_release_orphans(server) ? RECHECK_MS : -1;

		if (poll(sources, COUNT_OF(sources), timeout) < 0) {
			if (errno == EINTR)
				continue;
			return FAIL_AS(-EIO, diag, NOWHERE, "cannot wait: %s", strerror(errno));
		}
		if (sources[2].revents) {
			clock_follow_host(server, NULL);
			events_settle(server, false);
		}
		if (sources[0].revents & POLLIN)
			serve_call(server);
		else if (sources[0].revents)
			sources[0].fd = -1;
		if (sources[1].revents)
			serve_signals(server);
		TRY(arena_status(&server->scratch, arena_status(server->arena, 0)));
		arena_free(&server->scratch);
	}
	return 0;
}

/* With no server their trapped calls would fail, so nothing that the program started may stay. */
static void kill_tracees(struct server *server)
{
	const uint64_t deadline_ns = real_now() + KILL_PATIENCE_NS;
	struct pollfd signals = { server->signals, POLLIN, 0 };

	server->ended = true;
	while (server->traps.tracees.all.n && real_now() < deadline_ns) {
		for (size_t i = server->traps.tracees.all.n; i-- > 0;) {
			struct tracee *tracee = server->traps.tracees.all.v[i];

			if (tracee_is_gone(tracee))
				tracee_remove(server, tracee);
			else
				kill(tracee->tid, SIGKILL);
		}
		poll(&signals, 1, server->traps.tracees.all.n ? RECHECK_MS : 0);
		serve_signals(server);
	}
	while (server->traps.tracees.all.n)
		tracee_remove(server, server->traps.tracees.all.v[0]);
	collect_children(server);
}

static void catch_up(void *self, struct tracee *caller)
{
	clock_sync(self, caller);
}

static int open_missing(void *self, const struct trap *trap, const char *path, uint64_t flags)
{
	const size_t own = strlen(OWN_FOLDER "/");
	struct server *server = self;
	const char *text;

	if (server->request->virtual_clock && strncmp(path, OWN_FOLDER "/", own) == 0) {
		TRY(clock_open(server, trap->tracee, path + own, &text));
		return descriptor_give(trap, descriptor_new(DESCRIPTOR_FILE, 0, text, strlen(text)),
				       0, flags & O_CLOEXEC);
	}
	trace_line(
		server, trap->tracee, "missing",
		arena_printf(&server->scratch, ",\"path\":%s", quote_json(&server->scratch, path)));
	return -ENOENT;
}

static int run(struct server *server, struct diag *diag)
{
	struct rlimit files;

	TRY(take_signals(server, diag));
	TRY(choose_modes(server, diag));
	TRY(server_add_routes(server));
	TRY(files_init(&server->files, server->sim,
		       &(struct files_hooks){ server, catch_up, open_missing },
		       &server->traps.routes));
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	TRY(launch_program(server, diag));
	server->started_ns = real_now();
	server->closes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	ioctl(server->traps.listener, SET_NOTIFY_FLAGS, WAKE_ON_SAME_CPU);
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) /* we keep a descriptor for each event */
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	trace_line(server, NULL, "start",
		   arena_printf(&server->scratch, ",\"machine\":%s,\"clock\":\"%s\"",
				quote_json(&server->scratch, server->machine->name),
				server->request->virtual_clock ? "virtual" : "real"));
	const int err = serve_program(server, diag);

	events_settle(server, true);
	kill_tracees(server);
	server->outcome->exec_error = launch_error(server);
	return err ? err : verdict_report(server);
}

int exec_run(struct arena *arena, const struct exec_request *request, struct exec_outcome *outcome,
	     struct diag *diag)
{
	struct server server = {
		.request = request,
		.outcome = outcome,
		.arena = arena,
		.sim = request->sim,
		.backend = sim_backend(request->sim),
		.machine = request->catalog->machine,
		.traps.listener = -1,
		.signals = -1,
		.closes = -1,
		.channel = -1,
		.self = getpid(),
		.burst_ns = request->virtual_clock ? request->burst_ns : 0,
	};

	*outcome = (struct exec_outcome){ 0 };
	const int err = run(&server, diag);
	const int fds[] = { server.traps.listener, server.signals, server.closes, server.channel };

	for (size_t i = 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	files_free(&server.files);
	arena_free(&server.scratch);
	return arena_status(arena, err);
}
