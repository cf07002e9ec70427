/* The checks of perf_event_open(), in the kernel's order. They change nothing that can be seen. */
#ifndef PMUSIM_SIM_KERNEL_ADMIT_H
#define PMUSIM_SIM_KERNEL_ADMIT_H

#include "sim/kernel/state.h"

struct open_request {
	const struct open_call *call;
	struct user_bytes *attr; /* NULL to take the call's */
	struct sim_event *group; /* what the call's `group` stands for; NULL if nothing */
	int caller, user;
	bool out_of_descriptors;
};

/* What an open that passes has come to. */
struct admission {
	struct event_spec spec;
	int cpu;
	struct task *task;
	struct cgroup *cgroup;
	struct sim_event *leader, *output; /* each may be NULL */
};

/* It leaves its reason in the simulator's `refusal`. */
int admit(struct sim *sim, const struct open_request *request, struct admission *out);

#endif
