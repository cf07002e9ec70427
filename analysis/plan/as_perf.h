/* perf's own grouping in the form of a plan, so that it can compete with the planner's. */
#ifndef PMUSIM_ANALYSIS_PLAN_AS_PERF_H
#define PMUSIM_ANALYSIS_PLAN_AS_PERF_H

#include "analysis/plan/plan.h"

/*
 * The groups of the request, with the option named `flag` if that is not NULL, for the metrics of
 * `selection`. Fails if the two do not have the same metrics. It has no shares yet.
 */
int plan_as_perf(struct arena *arena, struct catalog *catalog, const struct request *request,
		 const struct selection *selection, const char *flag, struct plan *out);

/* Takes the groups' shares from those of the list's items, which may be NULL for none. */
void plan_take_shares(struct plan *plan, const double *shares);

#endif
