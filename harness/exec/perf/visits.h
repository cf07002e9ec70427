/* Rivals that come and go at given times of the run. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_VISITS_H
#define PMUSIM_HARNESS_EXEC_PERF_VISITS_H

#include "core/base/node.h"
#include "core/events/catalog.h"
#include "sim/sim.h"

struct visit {
	const char *text; /* as it was written */
	struct node events;
	uint64_t from_ns, until_ns;
	enum { VISIT_AHEAD, VISIT_ON, VISIT_OVER } stage;
	int rival;
	const char *failure; /* why it could not come, or NULL */
};

struct visits {
	struct arena *arena;
	struct catalog *catalog;
	VEC(struct visit) all;
};

/* Reads "FROM[..UNTIL]=EVENTS", and tries the events on a simulator of their own. */
int visits_add(struct visits *visits, const char *text, struct diag *diag);

/* Lets simulated time pass, with a stop at each coming and going. */
void visits_advance(struct visits *visits, struct sim *sim, uint64_t until_ns);

#endif
