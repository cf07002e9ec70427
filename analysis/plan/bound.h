/* How few groups a puzzle could have. */
#ifndef PMUSIM_ANALYSIS_PLAN_BOUND_H
#define PMUSIM_ANALYSIS_PLAN_BOUND_H

#include "analysis/plan/planner.h"

/* Packs that cannot share a group with any pack outside, and their best grouping so far. */
struct puzzle {
	const struct pack **packs; /* largest first */
	size_t count;
	size_t *group_of;
	size_t nr_groups, bound;
	indices clique; /* packs of which no two can share a group */
};

/* A bound by cliques and counting; then an exact search, which may improve both. */
int puzzle_bound(struct planner *p, struct puzzle *puzzle, uint64_t budget);
int puzzle_prove(struct planner *p, struct puzzle *puzzle, uint64_t budget);

#endif
