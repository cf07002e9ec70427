/* The busy tasks that a simulated run gives to the processes and cgroups that it names. */
#ifndef PMUSIM_ANALYSIS_SETUP_STAND_INS_H
#define PMUSIM_ANALYSIS_SETUP_STAND_INS_H

#include "core/count/selection.h"
#include "sim/sim.h"

struct stand_in {
	int pid, cpu;
};
typedef VEC(struct stand_in) stand_ins;

/* A task for each id of -p and -t that has none, each on a CPU of its own while there are enough.
 */
int stand_ins_for_tasks(struct sim *sim, const struct request *request);

/*
 * A task for each workload that names a cgroup, and for each cgroup of the selection that is
 * still empty and that no workload speaks for. `workload` adds to the machine's own, or is NULL.
 */
int stand_ins_for_cgroups(struct sim *sim, const struct request *request,
			  const struct selection *selection, const struct node *workload,
			  stand_ins *out, struct diag *diag);

#endif
