/* Who is on each counter through one period of rotation. */
#ifndef PMUSIM_ANALYSIS_EXPLAIN_TIMELINE_H
#define PMUSIM_ANALYSIS_EXPLAIN_TIMELINE_H

#include "analysis/setup/simulation.h"

enum { MAX_TURNS = 64, MAX_TIMELINES = 4 };

/* An event in a picture. */
struct actor {
	const char *label;
	size_t group; /* numbered from 0 in the order of appearance */
	bool pinned;
};

struct timeline {
	const char *title;
	uint64_t interval_ns;
	size_t turns;
	bool cut_short; /* the period has more turns than are shown */
	indices counters;
	VEC(struct actor) actors;
	size_t *cells; /* for each counter and turn, an actor, or SIZE_MAX */
	strings absent; /* events that wanted this PMU and never got on it */
};

/* Lets a period of simulated time pass. */
int timeline_capture(struct arena *arena, struct sim *sim, const struct pmu *pmu, int cpu,
		     struct timeline *out);

/* A copy that shares nothing with `from`. */
int timeline_copy(struct arena *arena, const struct timeline *from, struct timeline *out);

#endif
