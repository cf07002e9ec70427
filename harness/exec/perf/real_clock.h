/*
 * The real clock. The host says how long each thread has run since the last look, but not when,
 * so each gets one unbroken stay on a simulated CPU. What does not fit stays owed.
 */
#ifndef PMUSIM_HARNESS_EXEC_PERF_REAL_CLOCK_H
#define PMUSIM_HARNESS_EXEC_PERF_REAL_CLOCK_H

#include "harness/exec/perf/event_table.h"
#include "harness/exec/perf/mirror.h"
#include "harness/exec/perf/visits.h"

/* What has to be exact. Other threads that have been idle are looked at only now and then. */
struct focus {
	struct served_task *caller; /* it waits for us, and is left on its CPU; or NULL */
	struct served_task *subject; /* another task, or NULL */
	bool wide; /* the time itself, and with `turning`, every task */
	bool turning; /* what is counted is about to change, so nothing stays owed */
};

struct real_clock {
	struct mirror *tasks;
	const struct tracees *tracees;
	const struct event_table *events;
	struct visits *visits;
	struct arena *scratch;
	uint64_t started_ns, synced_ns, swept_ns; /* on the host's clock */
	uint64_t run_ns; /* the CPU time of all threads, as far as it has been seen */
};

void real_clock_sync(struct real_clock *clock, const struct focus *focus);

#endif
