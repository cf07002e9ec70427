/* How an event has fared, and why. */
#ifndef PMUSIM_SIM_WHY_CAUSE_H
#define PMUSIM_SIM_WHY_CAUSE_H

#include "sim/inspect.h"
#include "sim/kernel/state.h"

/* `totals` and `context` are the event's own, or those of a follower of it. */
struct cause cause_of(const struct sim *sim, struct sim_event *event, const struct context *context,
		      const struct totals *totals, struct arena *arena);

#endif
