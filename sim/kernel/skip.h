/* Brings a PMU up to the present. When that happens makes no difference to anything. */
#ifndef PMUSIM_SIM_KERNEL_SKIP_H
#define PMUSIM_SIM_KERNEL_SKIP_H

#include "sim/kernel/sched.h"

void cpu_pmu_sync(struct scheduler *s, struct cpu_pmu *cpu_pmu, uint64_t now_ns);

/* The same, before a change to it. */
void cpu_pmu_touch(struct scheduler *s, struct cpu_pmu *cpu_pmu, uint64_t now_ns);

/* Its PMU, if it is where it could be on one. */
void event_sync(struct scheduler *s, const struct sim_event *event, uint64_t now_ns);

/* Its totals with those of its children, living and dead. */
struct totals family_totals_at(struct scheduler *s, const struct sim_event *event, uint64_t now_ns);

/* The first tick after `now_ns`. The kernel's timers stay on multiples of the interval. */
static inline uint64_t cpu_pmu_next_tick(const struct cpu_pmu *cpu_pmu, uint64_t now_ns)
{
	return (now_ns / cpu_pmu->interval_ns + 1) * cpu_pmu->interval_ns;
}

#endif
