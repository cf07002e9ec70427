/*
 * Which task has a CPU, and what a switch does to the counters. The last task to be placed on a
 * CPU has it; if there is none, those that share it take turns.
 */
#ifndef PMUSIM_SIM_KERNEL_SWITCH_H
#define PMUSIM_SIM_KERNEL_SWITCH_H

#include "sim/kernel/state.h"

enum arrival { ARRIVE_AHEAD, ARRIVE_BEHIND, ARRIVE_SHARING };

/* CPU -1 puts it to sleep. */
void task_want(struct sim *sim, struct task *task, int cpu, enum arrival arrival);

/* Divides the time until then among the tasks that share each CPU. */
void start_turns(struct sim *sim, uint64_t until_ns);

#endif
