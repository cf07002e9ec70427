/* The records about tasks that go beside the samples. */
#ifndef PMUSIM_SIM_KERNEL_SIDEBAND_H
#define PMUSIM_SIM_KERNEL_SIDEBAND_H

#include "sim/kernel/state.h"

void sideband_fork(struct sim *sim, struct task *parent, const struct task *child);
void sideband_exit(struct sim *sim, struct task *task);
void sideband_comm(struct sim *sim, struct task *task, bool at_exec);

/* `misc` says whether it goes out, and why. `other` comes after it or was before; it may be NULL.
 */
void sideband_switch(struct sim *sim, struct task *task, const struct task *other, uint16_t misc);

/*
 * For inherit_stat: what a child's copy counted, as an exec removes it. Linux 6.12,
 * sync_child_event(): at an exit the context has lost its task already, so no record is written.
 */
void sideband_final_count(struct sim *sim, struct sim_event *copy);

#endif
