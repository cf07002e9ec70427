/* The drivers' ways of giving out counters. They know nothing of registers or time. */
#ifndef PMUSIM_SIM_PMU_ASSIGN_H
#define PMUSIM_SIM_PMU_ASSIGN_H

#include "sim/pmu/claim.h"

/* The events of one attempt, with the counters that each may use in it. */
struct assignment {
	size_t count, settled; /* the first `settled` are on already */
	struct hw_event *events[MAX_COUNTERS];
	uint64_t allowed[MAX_COUNTERS];
	int16_t chosen[MAX_COUNTERS];
	int most_general;
};

/* Each fills in `chosen`, or returns false. */
bool assign_afresh(struct assignment *a);
bool assign_in_order(struct assignment *a);

/* Whether each claim could have a counter of its own, by any assignment at all. */
bool matching_exists(const struct hw_claim *const *claims, size_t count);

/* Gathers claims, to tell whether the counters that they last had can ever decide what fits. */
struct mask_survey {
	uint64_t masks[MAX_COUNTERS];
	size_t count;
	bool pairs, irregular;
};

void mask_survey_add(struct mask_survey *survey, const struct pmu *pmu,
		     const struct hw_claim *claim);

/* For assign_afresh(). The other way has no history. */
bool mask_survey_history_matters(const struct mask_survey *survey);

#endif
