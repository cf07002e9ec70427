/* Changes to a perf stat command line. Private to the search for fixes. */
#ifndef PMUSIM_ANALYSIS_EXPLAIN_EDIT_H
#define PMUSIM_ANALYSIS_EXPLAIN_EDIT_H

#include "analysis/explain/explain.h"

/* From the least intrusive to the most. The first three exclude one another. */
enum edit {
	EDIT_WEAK,
	EDIT_REGROUP,
	EDIT_SPLIT,
	EDIT_LEVELS,
	EDIT_LONGER,
	EDIT_TASK_CPU,
	EDIT_UNPIN,
	EDIT_ALL_CPUS,
	EDIT_WATCHDOG,
	EDIT_RIVALS,
	EDIT_PRIVILEGE,
	NR_EDITS,
};
#define GROUPING_EDITS (BIT(EDIT_WEAK) | BIT(EDIT_REGROUP) | BIT(EDIT_SPLIT))

#define LIST_EDITS (GROUPING_EDITS | BIT(EDIT_LEVELS) | BIT(EDIT_UNPIN))

/* Whether its PMU refuses the u and k modifiers. */
static inline bool event_lacks_levels(const struct event *event)
{
	return event && event->pmu && !pmu_is_core(event->pmu) &&
	       event->pmu->driver != DRIVER_SOFTWARE;
}

struct editor {
	struct arena *arena;
	struct catalog *catalog; /* of the machine as the edits leave it */
	const struct rehearsal *original;
	uint64_t edits;
	int task_cpu; /* for EDIT_TASK_CPU */
	const bool *unsupported; /* for each item of the original: nothing can make it count */
};

/* The MACHINE options after the edits. */
int edit_machine_options(const struct editor *editor, struct options *out);

/* All the arguments after the edits. */
int edit_arguments(const struct editor *editor, strings *out, struct diag *diag);

const char *edit_describe(const struct editor *editor);

#endif
