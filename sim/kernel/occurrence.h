/* Software events that are counted one by one: faults, switches and migrations. */
#ifndef PMUSIM_SIM_KERNEL_OCCURRENCE_H
#define PMUSIM_SIM_KERNEL_OCCURRENCE_H

#include "sim/kernel/state.h"

/* Counts it for the task, and for its cgroups and its CPU. */
void task_count_occurrence(struct sim *sim, struct task *task, const struct occurrence *occurrence);

/* One occurrence of something that the kernel does. */
void task_count_in_kernel(struct sim *sim, struct task *task, uint64_t config);

#endif
