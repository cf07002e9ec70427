/* The busy tasks that a simulated run gives to the processes and cgroups that it names. */
#ifndef PMUSIM_ANALYSIS_SETUP_STAND_INS_H
#define PMUSIM_ANALYSIS_SETUP_STAND_INS_H

#include "core/count/selection.h"
#include "sim/sim.h"

typedef VEC(int) stand_ins;

/* A task for each id of -p and -t that has none, each on a CPU of its own while there are enough.
 */
int stand_ins_for_tasks(struct sim *sim, const struct request *request);

#endif
