/* A scenario while it is generated: its events and its steps. Private to this folder. */
#ifndef PMUSIM_HARNESS_SCENARIO_DRAFT_H
#define PMUSIM_HARNESS_SCENARIO_DRAFT_H

#include "core/base/yaml.h"
#include "core/machine/machine.h"

enum { RUN_MS = 480, MAX_OPENS = 96 };

typedef VEC(struct perf_event_attr) attrs;

/* Whom an event counts for. All zero is the main task, on any CPU. */
struct audience {
	const char *task, *cgroup;
	bool cpu_wide; /* on the draft's CPU, as is the event of a cgroup */
};

struct draft {
	struct arena *arena;
	struct yaml *steps;
	const struct machine *machine;
	const struct pmu *pmu; /* NULL with no core PMU */
	uint64_t random;
	attrs plain, special; /* events that any general counter takes, and those with rules */
	int cpu;
	int opened;
	bool leads[MAX_OPENS], closed[MAX_OPENS];
};

uint32_t draft_below(struct draft *d, size_t bound);

/* Fills `plain` and `special` for the draft's PMU. */
int draft_collect_events(struct draft *d, const struct machine *hints);
struct perf_event_attr draft_raw(const struct draft *d, uint64_t config, uint64_t config1);
struct perf_event_attr draft_coded(const struct draft *d, int event, int umask);
struct perf_event_attr draft_any_event(struct draft *d);

/* Adds {verb: subject}, and gives the step for more keys. */
struct yaml *draft_step(struct draft *d, const char *verb, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Returns the event's number. `leader` is one such, or -1. */
int draft_open(struct draft *d, struct perf_event_attr attr, int leader, struct audience audience);
void draft_read_all(struct draft *d);

bool may_count_cpus(const struct machine *machine);

/* One box of each family in turn; NULL if there is none that this user may count on. */
const struct pmu *choose_uncore(const struct machine *machine, size_t round);

#endif
