/* Asks the simulator's own placement whether groups would fit, without opening them. */
#ifndef PMUSIM_SIM_FIT_H
#define PMUSIM_SIM_FIT_H

#include "sim/pmu/claim.h"
#include "sim/sim.h"

/* A PMU on one CPU, with its pinned users on it. */
struct fit {
	const struct pmu *pmu;
	struct hw_claim pinned[MAX_COUNTERS];
	struct hw_event places[MAX_COUNTERS]; /* where those are; their `claim` is not used */
	size_t nr_pinned;
	bool closed; /* a pinned user is exclusive */
	bool halved; /* set it to suppose a corrupting event on the core's other thread */
};

void fit_init(struct fit *fit, const struct sim *sim, const struct pmu *pmu, int cpu);

/* Adds the flexible CPU-wide users that are on now. A task's events always come after those. */
void fit_add_flexible(struct fit *fit, const struct sim *sim, int cpu);

/* What an event would ask of its PMU, or the errno of opening it. Leaders are not looked at. */
int fit_claim(const struct sim *sim, const struct perf_event_attr *attr, const struct pmu *pmu,
	      struct hw_claim *out);

/* Whether the events open as one group, and then go on beside the pinned users. */
bool fit_group(const struct fit *fit, const struct hw_claim *const *claims, size_t count);

/* Whether they can be on together, as the groups of one turn are. */
bool fit_together(const struct fit *fit, const struct hw_claim *const *claims, size_t count);

/* Whether any assignment exists, even one that the kernel would miss. False proves it cannot fit.
 */
bool fit_conceivable(const struct fit *fit, const struct hw_claim *const *claims, size_t count);

#endif
