/* From parts to few groups. */
#ifndef PMUSIM_ANALYSIS_PLAN_SEARCH_H
#define PMUSIM_ANALYSIS_PLAN_SEARCH_H

#include "analysis/plan/planner.h"

/* Numbers the packed parts' groups from 0, and adds to the lower bound. */
int planner_pack(struct planner *p, size_t *nr_groups);

#endif
