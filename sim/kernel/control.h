/* Enabling, disabling and resetting. */
#ifndef PMUSIM_SIM_KERNEL_CONTROL_H
#define PMUSIM_SIM_KERNEL_CONTROL_H

#include "sim/kernel/state.h"

/* Only the event itself. */
void event_control_one(struct sim *sim, struct sim_event *event, enum control op);

/* Its children's copies too. */
void event_control(struct sim *sim, struct sim_event *event, enum control op);

/* Its leader, and then each member in turn, which takes as long as a call. */
void group_control(struct sim *sim, struct sim_event *event, enum control op);

#endif
