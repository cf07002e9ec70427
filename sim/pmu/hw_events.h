/* One set of counters and shared registers, and the events on it: Linux's cpu_hw_events. */
#ifndef PMUSIM_SIM_PMU_HW_EVENTS_H
#define PMUSIM_SIM_PMU_HW_EVENTS_H

#include "sim/pmu/assign.h"

struct hw_events {
	const struct pmu *pmu;
	bool validating; /* an empty stand-in that knows nothing of the other thread */
	/* From the other threads of the core: */
	uint64_t sibling_used, sibling_corrupting;
	size_t count;
	struct hw_event *on[MAX_COUNTERS]; /* in the order in which they came */
};

enum obstacle { OBSTACLE_NONE, OBSTACLE_COUNTERS, OBSTACLE_REGISTER, OBSTACLE_SIBLING };

/* Adds all the events or none, and may move those already on. */
enum obstacle hw_events_add(struct hw_events *hw, struct hw_event *const *events, size_t count);
void hw_events_remove(struct hw_events *hw, struct hw_event *event);

/* Whether a newcomer cannot have register `index` beside an event that is on. */
bool hw_event_clashes(const struct hw_event *on, const struct hw_claim *newcomer, int index);

/* Whether the counters that waiting events last had can decide what fits. */
bool hw_events_history_matters(const struct pmu *pmu, const struct mask_survey *survey);

#endif
