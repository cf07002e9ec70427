/*
 * perf stat --bpf-counters. Each distinct attr has one CPU-wide event on every CPU. At each
 * context switch, what it counted since the last one is credited to the followers that match.
 */
#ifndef PMUSIM_SIM_KERNEL_BPERF_H
#define PMUSIM_SIM_KERNEL_BPERF_H

#include "sim/kernel/state.h"

/* One client's totals for one task, CPU, or cgroup on a CPU. */
struct follower;

int bperf_open(struct sim *sim, const struct open_call *call, struct follower **out);
void bperf_close(struct sim *sim, struct follower *follower);
void bperf_control(struct sim *sim, struct follower *follower, enum control op);

/* Forces a reading first, as perf does. */
struct totals bperf_read(struct sim *sim, struct follower *follower);

/* What that would give. */
struct totals bperf_peek(const struct sim *sim, const struct follower *follower);

/* Just before what runs on a CPU changes. */
void bperf_switch(struct sim *sim, int cpu);

/* One of the events that it follows, its own CPU's for choice; or NULL. */
struct sim_event *bperf_event(const struct sim *sim, const struct follower *follower);

/* The context whose clock it counts on. */
const struct context *bperf_context(const struct follower *follower);

#endif
