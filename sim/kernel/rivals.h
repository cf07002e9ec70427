/* The PMU's other users: the watchdog, and rivals that hold CPU-wide events. */
#ifndef PMUSIM_SIM_KERNEL_RIVALS_H
#define PMUSIM_SIM_KERNEL_RIVALS_H

#include "sim/kernel/state.h"

/* Starts or stops the watchdog on one CPU. */
int cpu_set_watchdog(struct sim *sim, int cpu, bool on);

#endif
