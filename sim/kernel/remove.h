/* Takes events out of their groups and contexts. */
#ifndef PMUSIM_SIM_KERNEL_REMOVE_H
#define PMUSIM_SIM_KERNEL_REMOVE_H

#include "sim/kernel/state.h"

/* It stays readable, in `state`, and never counts again. */
void event_detach(struct sim *sim, struct sim_event *event, enum state state);

/* With its children's copies. A copy leaves its counts with its parent. */
void event_destroy(struct sim *sim, struct sim_event *event);

/* Tells whoever polls the event if it has just ended for good. */
void event_tell_end(const struct sim *sim, const struct sim_event *event);

/* Its task has gone, and so have all the copies. */
bool event_has_ended(const struct sim_event *event);

#endif
