/* The ground truth: how often each event happens. Private to the simulator. */
#ifndef PMUSIM_SIM_WORKLOAD_H
#define PMUSIM_SIM_WORKLOAD_H

#include "core/base/number.h"
#include "core/machine/machine.h"

/* An event as the hardware sees it, so that `cycles` and its raw code are the same thing. */
struct signal {
	const struct pmu *pmu;
	uint64_t config, config1;
};

/* Events a second. */
struct split {
	uint64_t user, kernel;
};

struct track {
	struct signal signal;
	const struct workload *workload;
	struct split *phases;
};

struct workload {
	const char *task; /* the name of the tasks that it is for, or NULL */
	struct cpuset cpus;
	bool on_all_cpus;
	uint64_t start_ns;
	size_t nr_phases;
	uint64_t *ends_ns; /* from the start of a cycle; the last is the cycle's length */
	VEC(struct track) tracks;
};
typedef VEC(struct workload *) workloads;

/* How one event's count grows. */
struct rate {
	uint64_t steady; /* if there is no track */
	const struct track *track;
	bool user, kernel;
};

struct split default_rate(const struct machine *machine, const struct signal *signal);

/* A task's own workload wins, then a CPU's, then the machine's, then the default. */
struct rate rate_find(const workloads *list, const struct machine *machine,
		      const struct signal *signal, const struct perf_event_attr *attr,
		      const char *task, int cpu);

/* Events times 10^9 in [from, from + length). */
uint128 rate_integrate(const struct rate *rate, uint64_t from_ns, uint64_t length_ns);

/* The sum over `times` such spans, each `stride` after the last. */
uint128 rate_integrate_repeated(const struct rate *rate, uint64_t from_ns, uint64_t length_ns,
				uint64_t stride_ns, uint64_t times);

/* Events a second at one moment. */
uint64_t rate_at(const struct rate *rate, uint64_t time_ns);

/* The signal of an attr on a PMU, or the errno of a generic event that it lacks. */
int signal_of(const struct perf_event_attr *attr, const struct pmu *pmu, struct signal *out);

static inline bool signals_equal(const struct signal *a, const struct signal *b)
{
	return a->pmu == b->pmu && a->config == b->config && a->config1 == b->config1;
}

#endif
