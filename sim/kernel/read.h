/* What read() gives, in any read_format. */
#ifndef PMUSIM_SIM_KERNEL_READ_H
#define PMUSIM_SIM_KERNEL_READ_H

#include "sim/kernel/state.h"

/* Its totals with its children's. Linux 6.12, perf_event_read(): a read also settles its times. */
struct totals event_settle(struct sim *sim, struct sim_event *event);

/* Each returns the number of bytes, or an errno. */
int event_read(struct sim *sim, struct sim_event *event, uint64_t *words, size_t size);
int totals_read(struct sim *sim, const struct totals *totals, uint64_t *words, size_t size);

/* For a record: only this task's counts. Nothing is settled. Returns the number of words. */
size_t event_read_own(struct sim *sim, struct sim_event *event, uint64_t *words);

#endif
