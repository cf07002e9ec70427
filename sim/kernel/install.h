/* Puts events into their contexts and groups, and has the PMU placed again. */
#ifndef PMUSIM_SIM_KERNEL_INSTALL_H
#define PMUSIM_SIM_KERNEL_INSTALL_H

#include "sim/kernel/state.h"

/* It is in no context, group or queue yet. It takes over one use of the spec, even if it fails. */
int event_new(struct sim *sim, struct event_spec *spec, struct pmu_context *pmu_context, int cpu,
	      struct sim_event **out);

/* Frees it and does nothing else: for one that is in no list but its context's, or at the end. */
void event_free(struct sim *sim, struct sim_event *event);

/* Adds it to its context, and to the group of `leader` unless that is NULL. Nothing is placed. */
void event_attach(struct sim *sim, struct sim_event *event, struct sim_event *leader,
		  enum state state);

/* Moves an event that is disabled, and so off the PMU, to another context or PMU. */
void event_move(struct sim *sim, struct sim_event *event, struct pmu_context *to);

/* Keeps the counts of its context. */
void event_count_in(struct sim_event *event, int change);

/* Places again what the event's arrival disturbs. */
void event_resched(struct sim *sim, struct sim_event *event);

/* The same, where Linux's perf_install_in_context() would. */
void event_install(struct sim *sim, struct sim_event *event);

/* What a short sleep does: its software events that were waiting go on. */
void task_resched_software(struct sim *sim, const struct task *task);

/* Places a running task's groups. With `pinned`, the CPU's flexible ones come off first. */
void task_resched(struct sim *sim, const struct task *task, bool pinned);

#endif
