/* What plays each kind of step. Private to this folder. */
#ifndef PMUSIM_HARNESS_SCENARIO_STEPS_H
#define PMUSIM_HARNESS_SCENARIO_STEPS_H

#include "harness/scenario/check.h"

/* step_event.c */
int step_open(struct check *c);
int step_control(struct check *c);
int step_ioctl(struct check *c);
int step_close(struct check *c);
/* Keeps how the event of an open step has fared, if the play is one that keeps findings. */
int keep_finding(struct play *play, size_t index);

/* step_read.c and step_samples.c */
int step_read(struct check *c);
int step_map(struct check *c);
int step_poll(struct check *c);
int step_samples(struct check *c);

/* step_task.c */
int step_wait(struct check *c);
int step_migrate(struct check *c);
int step_fork(struct check *c);
int step_exec(struct check *c);
int step_exit(struct check *c);
int step_join(struct check *c);
int step_hotplug(struct check *c);

/* step_stat.c */
int step_stat(struct check *c);
int step_collect(struct check *c);
/* Frees the client of a stat step, if any. Its events stay on the backend unless `close`. */
void client_end(struct played *own, bool close);

#endif
