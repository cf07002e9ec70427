/* What all the copies of an event have in common, on every CPU and in every task. */
#ifndef PMUSIM_SIM_KERNEL_SPEC_H
#define PMUSIM_SIM_KERNEL_SPEC_H

#include "core/base/hashtable.h"
#include "sim/pmu/driver.h"
#include "sim/workload/rate.h"

/* Who opened it. */
enum { USER_SELF, USER_WATCHDOG, FIRST_RIVAL };

struct event_spec {
	struct perf_event_attr attr;
	struct hw_config config;
	struct rate usual; /* where no workload says otherwise */
	int user;
	uint64_t serial; /* no other spec ever has it */
	size_t users;
};

struct specs {
	struct hashtable table;
	uint64_t nr_made;
};

/* The one that has this attr, label, PMU and user, made if need be; NULL if memory ran out. */
struct event_spec *spec_get(struct specs *specs, const struct event_spec *like);
void spec_put(struct specs *specs, struct event_spec *spec);

#endif
