/* Finds the driver of a new event and lets it decide: Linux's perf_init_event(). */
#ifndef PMUSIM_SIM_PMU_INIT_H
#define PMUSIM_SIM_PMU_INIT_H

#include "sim/pmu/driver.h"

/* Fills in the config, and may move the event to another CPU. */
int pmu_init_event(struct newcomer *event);

/* Only what one PMU's driver makes of the attr, whatever the target and the group. */
int pmu_configure(struct newcomer *event, const struct pmu *pmu);

#endif
