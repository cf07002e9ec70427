/* An event as the hardware sees it, so that `cycles` and its raw code are the same thing. */
#ifndef PMUSIM_CORE_MACHINE_SIGNAL_H
#define PMUSIM_CORE_MACHINE_SIGNAL_H

#include "core/machine/pmu.h"

struct signal {
	const struct pmu *pmu;
	uint64_t config, config1;
};

/* The signal of an attr on a PMU, or the errno of a generic event that it lacks. */
int signal_of(const struct perf_event_attr *attr, const struct pmu *pmu, struct signal *out);

static inline bool signals_equal(const struct signal *a, const struct signal *b)
{
	return a->pmu == b->pmu && a->config == b->config && a->config1 == b->config1;
}

static inline bool signal_is_clock(const struct signal *signal)
{
	return signal->pmu->driver == DRIVER_SOFTWARE && signal->config <= PERF_COUNT_SW_TASK_CLOCK;
}

#endif
