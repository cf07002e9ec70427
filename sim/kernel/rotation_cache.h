/*
 * CPUs in the same state come to the same state after the same number of ticks. So the first
 * searches for the period, and the others copy its outcome.
 */
#ifndef PMUSIM_SIM_KERNEL_ROTATION_CACHE_H
#define PMUSIM_SIM_KERNEL_ROTATION_CACHE_H

#include "sim/kernel/period.h"

/* As ticks_run(). */
void ticks_run_shared(struct scheduler *s, struct ticks ticks);

void rotation_cache_free(struct rotation_cache *cache);

#endif
