#include "harness/exec/perf/virtual_clock.h"

#include "core/base/number.h"

#include <string.h>

/* A program is on its CPU for this long after an exec, as `sleep` is in `pmusim stat`. */
#define STARTUP_NS NS_PER_MS

static uint64_t now(const struct virtual_clock *clock)
{
	struct backend *backend = sim_backend(clock->tasks->sim);

	return backend->ops->now(backend);
}

static bool is_counted(const struct virtual_clock *clock, const struct served_task *task)
{
	return task && task->tracee->pid &&
	       sim_task_is_counted(clock->tasks->sim, task->tracee->pid);
}

/* A burst stands for one task's work, and so does nothing for another or for its events. */
static void age(struct virtual_clock *clock, struct served_task *bursting)
{
	for (size_t i = 0; i < clock->events->by_handle.n; i++) {
		struct served_event *event = clock->events->by_handle.v[i];

		if (event &&
		    (!bursting || event->pid == -1 || event->pid == bursting->tracee->pid ||
		     (event->attr.inherit && !mirror_find(clock->tasks, event->pid))))
			event->aged |= sim_is_enabled(clock->tasks->sim, event->handle);
	}
	if (bursting) {
		bursting->aged |= is_counted(clock, bursting);
		return;
	}
	FOR_EACH_TRACEE(tracee, clock->tracees)
		if (is_counted(clock, tracee->task))
			tracee->task->aged = true;
}

/* `busy` is the task that is on its CPU meanwhile, or NULL. */
static void pass_time(struct virtual_clock *clock, struct served_task *busy, uint64_t length_ns)
{
	mirror_run_only(clock->tasks, busy);
	visits_advance(clock->visits, clock->tasks->sim, add_saturating(now(clock), length_ns));
}

/* Sleeps overlap, so each sets the earliest time at its end. One cut short counts for nothing. */
static void finish_sleeps(struct virtual_clock *clock)
{
	const uint64_t real_ns = real_now();

	if (real_ns < clock->first_wake_ns)
		return;
	clock->first_wake_ns = NO_DEADLINE;
	FOR_EACH_TRACEE(tracee, clock->tracees) {
		struct served_task *task = tracee->task;

		if (!task || !task->wake_ns)
			continue;
		if (real_ns < task->real_wake_ns) {
			clock->first_wake_ns = MIN(clock->first_wake_ns, task->real_wake_ns);
			continue;
		}
		if (task->wake_ns > now(clock))
			pass_time(clock, NULL, task->wake_ns - now(clock));
		age(clock, NULL);
		task->wake_ns = 0;
	}
}

void virtual_clock_sync(struct virtual_clock *clock, struct served_task *caller)
{
	finish_sleeps(clock);
	if (caller)
		caller->wake_ns = 0;
	mirror_run_only(clock->tasks, caller);
	if (clock->visits->all.n) /* calls take time too */
		visits_advance(clock->visits, clock->tasks->sim, now(clock));
}

static void burst(struct virtual_clock *clock, struct served_task *task)
{
	trace_span(clock->trace, task->tracee, "burst", clock->burst_ns);
	pass_time(clock, task, clock->burst_ns);
	age(clock, task);
}

void virtual_clock_note_exec(struct virtual_clock *clock, struct served_task *task)
{
	pass_time(clock, task, STARTUP_NS);
}

void virtual_clock_note_exit(struct virtual_clock *clock, struct served_task *task)
{
	if (clock->burst_ns && !task->aged && is_counted(clock, task))
		burst(clock, task);
}

void virtual_clock_note_reading(struct virtual_clock *clock, struct served_task *caller,
				struct served_event *event)
{
	struct served_task *target = mirror_find(clock->tasks, event->pid);
	struct served_task *worker = target ? target : caller;

	if (clock->burst_ns && !event->aged && sim_is_enabled(clock->tasks->sim, event->handle)) {
		burst(clock, worker);
		/* The threads that still live have had no burst at their exit. */
		if (event->attr.inherit && target)
			FOR_EACH_TRACEE(thread, clock->tracees)
				if (thread->task && thread->process == target->tracee->process)
					virtual_clock_note_exit(clock, thread->task);
		mirror_run_only(clock->tasks, caller);
	}
	event->aged = false;
}

void virtual_clock_sleep(struct virtual_clock *clock, struct served_task *task, uint64_t length_ns,
			 uint64_t real_wake_ns)
{
	trace_span(clock->trace, task->tracee, "sleep", length_ns);
	task->wake_ns = add_saturating(now(clock), length_ns);
	task->real_wake_ns = real_wake_ns;
	clock->first_wake_ns = MIN(clock->first_wake_ns, task->real_wake_ns);
	mirror_place(clock->tasks, task, -1);
}

int virtual_clock_open(struct virtual_clock *clock, struct served_task *caller, const char *path)
{
	const bool runs = strncmp(path, "run/", strlen("run/")) == 0;
	const bool sleeps = strncmp(path, "sleep/", strlen("sleep/")) == 0;
	uint64_t length_ns = 0;

	if (!runs && !sleeps)
		return strcmp(path, "now") == 0 ? 0 : -ENOENT;
	if (!parse_duration(strchr(path, '/') + 1, 0, &length_ns))
		return -EINVAL;
	if (runs)
		clock->burst_ns = 0;
	if (length_ns) {
		trace_span(clock->trace, caller->tracee, runs ? "run" : "sleep", length_ns);
		pass_time(clock, runs ? caller : NULL, length_ns);
		age(clock, NULL);
		mirror_run_only(clock->tasks, caller);
	}
	return 0;
}
