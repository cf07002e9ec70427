/* perf_event_open(), and inheritance at fork. */
#ifndef PMUSIM_SIM_KERNEL_OPEN_H
#define PMUSIM_SIM_KERNEL_OPEN_H

#include "sim/kernel/admit.h"

int event_open(struct sim *sim, const struct open_request *request, struct sim_event **out);

/* For the kernel's and rivals' events. `leader` may be NULL. */
int event_open_for(struct sim *sim, int user, const struct open_call *call,
		   struct sim_event *leader, struct sim_event **out);

/* The same for the caller, who gets a handle. */
int handle_open(struct sim *sim, const struct open_call *call, struct open_request request);

/* Gives a new task copies of its parent's inheritable groups, in the order of their queues. */
int task_inherit(struct sim *sim, struct task *parent, struct task *child);

#endif
