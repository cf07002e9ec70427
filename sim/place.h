/* The drivers' placement algorithms. They know counters and registers, and nothing of time. */
#ifndef PMUSIM_SIM_PLACE_H
#define PMUSIM_SIM_PLACE_H

#include "core/machine/machine.h"

enum { NO_COUNTER = -1, NO_REGISTER = -1, BRANCH_FILTER_REGISTER = MAX_SHARED_REGISTERS };

/* What one event asks of its PMU, and what it was given. */
struct hw_event {
	uint64_t counters; /* those it may use; for a pair, the lower of each */
	uint64_t register_value, branch_filter; /* the filter is 0 if it needs none */
	const struct sim_event *owner; /* may be NULL */
	int16_t register_index, alternate_register;
	int16_t counter, last_counter;
	bool pair, overlap, corrupts_sibling;
};

/* One set of counters, and the events on it in the order in which they came. */
struct bank {
	const struct pmu *pmu;
	bool validating; /* an empty stand-in that knows nothing of the other thread */
	/* From the other threads of the core: */
	uint64_t sibling_used, sibling_corrupting;
	size_t count;
	struct hw_event *on[MAX_COUNTERS];
};

enum obstacle { OBSTACLE_NONE, OBSTACLE_COUNTERS, OBSTACLE_REGISTER, OBSTACLE_SIBLING };

/* Adds all the claims or none, and may move those already on. */
enum obstacle bank_add(struct bank *bank, struct hw_event *const *claims, size_t count);
void bank_remove(struct bank *bank, const struct hw_event *claim);

/* The counters that a placed claim takes up. */
uint64_t claim_footprint(const struct hw_event *claim);

/* Whether two claims cannot both have register `index`. */
bool claims_clash(const struct hw_event *on, const struct hw_event *newcomer, int index);

/* A bank that owns copies of its claims, for questions that must change nothing. */
struct trial {
	struct bank bank;
	struct hw_event copies[MAX_COUNTERS + 1];
};

void trial_init(struct trial *trial, const struct pmu *pmu, bool validating);
enum obstacle trial_add(struct trial *trial, const struct hw_event *const *claims, size_t count);

/* Gathers claims, to tell whether the counters that they last had can ever decide what fits. */
struct mask_survey {
	uint64_t masks[MAX_COUNTERS];
	size_t count;
	bool pairs, irregular;
};

void mask_survey_add(struct mask_survey *survey, const struct pmu *pmu,
		     const struct hw_event *claim);
bool mask_survey_history_matters(const struct mask_survey *survey, const struct pmu *pmu);

/* Whether each claim could have a counter of its own, by any assignment at all. */
bool matching_exists(const struct hw_event *const *claims, size_t count);

#endif
