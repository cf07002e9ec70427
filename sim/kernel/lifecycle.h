/* Fork, exec and exit. All but this are in sim/sim.h. */
#ifndef PMUSIM_SIM_KERNEL_LIFECYCLE_H
#define PMUSIM_SIM_KERNEL_LIFECYCLE_H

#include "sim/kernel/state.h"

/* It exits, and is still to be reaped. */
void task_end(struct sim *sim, struct task *task);

#endif
