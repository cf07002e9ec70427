/* The virtual clock: time passes only by sleeps, bursts and the files of $PMUSIM_CLOCK. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_VIRTUAL_CLOCK_H
#define PMUSIM_HARNESS_EXEC_PERF_VIRTUAL_CLOCK_H

#include "harness/exec/perf/mirror.h"
#include "harness/exec/perf/trace.h"
#include "harness/exec/perf/visits.h"

struct virtual_clock {
	struct mirror *tasks;
	const struct tracees *tracees;
	const struct event_table *events;
	struct visits *visits;
	struct trace *trace;
	uint64_t burst_ns; /* 0 for no automatic bursts */
	uint64_t first_wake_ns; /* no sleep ends before this on the host's clock */
};

/* Ends the sleeps that are over, and leaves only `caller`, which may be NULL, on a CPU. */
void virtual_clock_sync(struct virtual_clock *clock, struct served_task *caller);
void virtual_clock_note_exec(struct virtual_clock *clock, struct served_task *task);
void virtual_clock_note_exit(struct virtual_clock *clock, struct served_task *task);
void virtual_clock_note_reading(struct virtual_clock *clock, struct served_task *caller,
				struct served_event *event);

/* The host will wake it at `real_wake_ns`. */
void virtual_clock_sleep(struct virtual_clock *clock, struct served_task *task, uint64_t length_ns,
			 uint64_t real_wake_ns);

/* An open of `path` below the clock's folder. */
int virtual_clock_open(struct virtual_clock *clock, struct served_task *caller, const char *path);

#endif
