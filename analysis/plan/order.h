/* The order in which groups take turns. */
#ifndef PMUSIM_ANALYSIS_PLAN_ORDER_H
#define PMUSIM_ANALYSIS_PLAN_ORDER_H

#include "analysis/plan/planner.h"

/* The best order; and a random one in which a core's threads seldom clash. */
int planner_order(struct planner *p);
int planner_shuffle(struct planner *p);

#endif
