/* The ways in which a told run can be replayed, the likeliest first. */
#ifndef PMUSIM_HARNESS_TRIAGE_WAYS_H
#define PMUSIM_HARNESS_TRIAGE_WAYS_H

#include "core/machine/machine.h"
#include "harness/triage/paste.h"

struct way {
	bool by_calls; /* else by `args` */
	strings args; /* of stat: what decides the events and the target, and no output option */
	const char *sleep; /* the operand of a `sleep` that stands for the time, or NULL */
	uint64_t ns; /* otherwise, how long the events count */
	bool cpu_wide, waits; /* the latter: it counts tasks or cgroups that may have been idle */
	int lowest_cpu, highest_cpu; /* of those that the run names; -1 if there is none */
	int first_small; /* the first CPU on which the calls open a small core's event, or -1 */
	strings assumed;
};
typedef VEC(struct way) ways;

/* `perf` is the version that the report gives, or NULL. Fails if there is no way at all. */
int ways_find(struct arena *arena, const struct told_run *run, const struct machine *machine,
	      const char *perf, ways *out, struct diag *diag);

/* The attr of a told open, with this machine's numbers for the PMUs that it names. */
struct perf_event_attr way_attr(const struct told_call *open, const struct machine *machine);

#endif
