/* From a selection to parts. */
#ifndef PMUSIM_ANALYSIS_PLAN_SETS_H
#define PMUSIM_ANALYSIS_PLAN_SETS_H

#include "analysis/plan/planner.h"

int planner_read(struct planner *p, const struct selection *selection);

#endif
