/* The branch stack of a sample. Addresses are made up; branch counters follow the rates. */
#ifndef PMUSIM_SIM_KERNEL_BRANCHES_H
#define PMUSIM_SIM_KERNEL_BRANCHES_H

#include "sim/kernel/record.h"

/* The branches lead up to `ip`. */
void record_put_branches(const struct sim *sim, struct record *record,
			 const struct sim_event *event, uint64_t ip);

#endif
