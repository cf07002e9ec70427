/*
 * Between changes rotation is periodic. This steps until the state repeats, and then adds whole
 * periods at once. Where no period turns up, it just keeps stepping.
 */
#ifndef PMUSIM_SIM_KERNEL_PERIOD_H
#define PMUSIM_SIM_KERNEL_PERIOD_H

#include "sim/kernel/sched.h"

/* Below this many ticks, a search costs more than it can save. */
enum { FEW_TICKS = 16 };

/* The ticks of one PMU and its siblings, of which it is the first. */
struct ticks {
	struct cpu_pmu *cpu_pmu;
	uint64_t first_ns, last_ns;
	bool forget; /* as for cpu_pmu_rotate() */
};

void ticks_run(struct scheduler *s, struct ticks ticks);

#endif
