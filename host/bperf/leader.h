/* The one leader of an attr, whoever made it. Private to this folder. */
#ifndef PMUSIM_HOST_BPERF_LEADER_H
#define PMUSIM_HOST_BPERF_LEADER_H

#include "core/machine/machine.h"
#include "host/bperf/attr_map.h"

/*
 * Finds the leader in the locked map, or opens the event on its CPUs and makes one. Fails with the
 * errno of perf_event_open(), or as bperf_fail() does.
 */
int leader_get(const struct attr_map *map, const struct machine *machine,
	       const struct perf_event_attr *attr, struct leader *leader, struct diag *diag);

/* Runs it, and so all its followers, on a CPU: that ends the slice in progress there. */
int leader_run(const struct leader *leader, int cpu);

/* How many CPUs the kernel's per-CPU maps have. */
uint32_t possible_cpus(void);

#endif
