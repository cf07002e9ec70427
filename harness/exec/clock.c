/* Simulated time, and what advances it under the virtual clock. */
#include "harness/exec/server.h"

#include <inttypes.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

/* A program is on its CPU for this long after an exec, as `sleep` is in `pmusim stat`. */
#define STARTUP_NS NS_PER_MS

static uint64_t nanoseconds(const struct timespec *time)
{
	return saturate((uint128)(uint64_t)time->tv_sec * NS_PER_S + (uint64_t)time->tv_nsec);
}

uint64_t real_now(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &now);
	return nanoseconds(&now);
}

void tracee_place(struct server *server, struct tracee *tracee, int cpu)
{
	if (tracee->pid && (cpu >= 0 || tracee->placed))
		sim_task_place(server->sim, tracee->pid, cpu);
	tracee->placed = tracee->pid && cpu >= 0;
}

static void run_only(struct server *server, struct tracee *chosen)
{
	FOR_EACH_TRACEE(tracee, &server->traps.tracees)
		if (tracee != chosen)
			tracee_place(server, tracee, -1);
	if (chosen && !chosen->placed)
		tracee_place(server, chosen, chosen->cpu);
}

/* An automatic burst stands for one task's work, and so does nothing for another's own events. */
static void age(struct server *server, const struct tracee *bursting)
{
	for (size_t i = 0; i < server->events.n; i++) {
		struct served_event *event = &server->events.v[i];

		if (event->open && (!bursting || event->pid == -1 || event->pid == bursting->pid ||
				    event->inherits))
			event->aged |= sim_is_enabled(server->sim, (int)i);
	}
	FOR_EACH_TRACEE(tracee, &server->traps.tracees)
		tracee->aged |= tracee->pid && sim_task_is_counted(server->sim, tracee->pid);
}

/* `busy` is the task that is on its CPU meanwhile, or NULL. */
static void pass_time(struct server *server, struct tracee *busy, uint64_t length_ns)
{
	run_only(server, busy);
	sim_advance_to(server->sim, add_saturating(server_now(server), length_ns));
}

static void trace_span(struct server *server, const struct tracee *tracee, const char *call,
		       uint64_t length_ns)
{
	trace_line(server, tracee, call,
		   arena_printf(&server->scratch, ",\"length\":%" PRIu64, length_ns));
}

/* Sleeps overlap, so each sets the earliest time at its end. One cut short counts for nothing. */
static void finish_sleeps(struct server *server, struct tracee *caller)
{
	const uint64_t real_ns = real_now();

	FOR_EACH_TRACEE(tracee, &server->traps.tracees) {
		if (!tracee->wake_ns || real_ns < tracee->real_wake_ns)
			continue;
		if (tracee->wake_ns > server_now(server))
			pass_time(server, NULL, tracee->wake_ns - server_now(server));
		age(server, NULL);
		tracee->wake_ns = 0;
	}
	if (caller)
		caller->wake_ns = 0;
}

void clock_sync(struct server *server, struct tracee *caller)
{
	events_settle(server, false);
	if (server->request->virtual_clock)
		finish_sleeps(server, caller);
	else
		clock_follow_host(server, caller);
	run_only(server, caller);
}

static void burst(struct server *server, struct tracee *tracee)
{
	trace_span(server, tracee, "burst", server->burst_ns);
	pass_time(server, tracee, server->burst_ns);
	age(server, tracee);
}

void clock_note_exec(struct server *server, struct tracee *tracee)
{
	if (server->request->virtual_clock)
		pass_time(server, tracee, STARTUP_NS);
}

void clock_note_exit(struct server *server, struct tracee *tracee)
{
	if (server->burst_ns && !tracee->aged && sim_task_is_counted(server->sim, tracee->pid))
		burst(server, tracee);
}

void clock_note_reading(struct server *server, struct tracee *caller, int handle)
{
	struct served_event *event = &server->events.v[handle];
	struct tracee *worker = caller;

	if (server->burst_ns && !event->aged && sim_is_enabled(server->sim, handle)) {
		FOR_EACH_TRACEE(tracee, &server->traps.tracees)
			if (tracee->pid == event->pid)
				worker = tracee;
		burst(server, worker);
		run_only(server, caller);
	}
	event->aged = false;
}

int clock_open(struct server *server, struct tracee *caller, const char *path, const char **text)
{
	const bool runs = strncmp(path, "run/", strlen("run/")) == 0;
	const bool sleeps = strncmp(path, "sleep/", strlen("sleep/")) == 0;
	uint64_t length_ns = 0;

	if (!runs && !sleeps && strcmp(path, "now") != 0)
		return -ENOENT;
	if ((runs || sleeps) && !parse_duration(strchr(path, '/') + 1, 0, &length_ns))
		return -EINVAL;
	clock_sync(server, caller);
	if (runs)
		server->burst_ns = 0;
	if (length_ns) {
		trace_span(server, caller, runs ? "run" : "sleep", length_ns);
		pass_time(server, runs ? caller : NULL, length_ns);
		age(server, NULL);
		run_only(server, caller);
	}
	*text = arena_printf(&server->scratch, "%" PRIu64 "\n", server_now(server));
	return 0;
}

/* 0 if the call names no time, or a bad one. */
static uint64_t time_asked(const struct trap *trap)
{
	const size_t arg = trap->number == SYS_nanosleep ? 0 : trap->number == SYS_pselect6 ? 4 : 2;
	struct timespec asked;

	if (trap->number == SYS_poll)
		return (uint64_t)MAX((int)trap->args[arg], 0) * NS_PER_MS;
	if (tracee_read(trap->tracee, trap->args[arg], &asked, sizeof(asked)) || asked.tv_sec < 0 ||
	    (uint64_t)asked.tv_nsec >= NS_PER_S)
		return 0;
	return nanoseconds(&asked);
}

int serve_sleep(void *self, const struct trap *trap)
{
	struct server *server = self;
	const uint64_t start_ns = real_now();
	struct tracee *tracee = trap->tracee;
	uint64_t real_ns = time_asked(trap), length_ns = real_ns;
	struct timespec now;

	if (trap->number == SYS_clock_nanosleep && trap->args[1] & TIMER_ABSTIME) {
		if (clock_gettime((clockid_t)trap->args[0], &now))
			return CALL_PASS;
		real_ns -= MIN(real_ns, nanoseconds(&now));
		/* Rounding up hides the moment between its reading of the clock and ours. */
		length_ns = add_saturating(real_ns, NS_PER_MS - 1) / NS_PER_MS * NS_PER_MS;
	}
	if (!length_ns)
		return CALL_PASS;
	clock_sync(server, tracee);
	trace_span(server, tracee, "sleep", length_ns);
	tracee->wake_ns = add_saturating(server_now(server), length_ns);
	tracee->real_wake_ns = add_saturating(start_ns, real_ns);
	tracee_place(server, tracee, -1);
	return CALL_PASS;
}
