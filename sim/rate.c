/* Finds an event's rate, and integrates it exactly. */
#include "sim/workload.h"

#include <string.h>

static int specificity(const struct workload *workload, const char *task, int cpu)
{
	if (!workload->on_all_cpus && !cpuset_has(&workload->cpus, cpu))
		return -1;
	if (workload->task && (!task || strcmp(workload->task, task) != 0))
		return -1;
	return 2 * (workload->task != NULL) + !workload->on_all_cpus;
}

static uint64_t levels_of(const struct rate *rate, struct split split)
{
	return (rate->user ? split.user : 0) + (rate->kernel ? split.kernel : 0);
}

struct rate rate_find(const workloads *list, const struct machine *machine,
		      const struct signal *signal, const struct perf_event_attr *attr,
		      const char *task, int cpu)
{
	/* The two clocks measure time whatever the privilege level. */
	const bool clock = signal->pmu->driver == DRIVER_SOFTWARE &&
			   signal->config <= PERF_COUNT_SW_TASK_CLOCK;
	struct rate rate = { .user = clock || !attr->exclude_user,
			     .kernel = clock || !attr->exclude_kernel };
	int best = 0;

	if (attr->exclude_host && pmu_is_core(signal->pmu)) /* nothing runs in a guest */
		return rate;
	for (size_t w = 0; w < list->n; w++) {
		const struct workload *workload = list->v[w];
		const int score =
			specificity(workload, pmu_needs_cpu(signal->pmu) ? NULL : task, cpu);

		for (size_t t = 0; score >= best && t < workload->tracks.n; t++) {
			if (signals_equal(&workload->tracks.v[t].signal, signal)) {
				rate.track = &workload->tracks.v[t];
				best = score;
			}
		}
	}
	if (!rate.track || rate.track->workload->nr_phases == 1) {
		rate.steady = levels_of(&rate, rate.track ? rate.track->phases[0]
							  : default_rate(machine, signal));
		rate.track = NULL;
	}
	return rate;
}

static uint64_t cycle_of(const struct workload *workload)
{
	return workload->ends_ns[workload->nr_phases - 1];
}

/* The phase that holds a moment, and how much of it is left. */
static size_t phase_at(const struct workload *workload, uint64_t time_ns, uint64_t *left_ns)
{
	const uint64_t offset = (time_ns - workload->start_ns) % cycle_of(workload);
	size_t phase = 0;

	while (workload->ends_ns[phase] <= offset)
		phase++;
	*left_ns = workload->ends_ns[phase] - offset;
	return phase;
}

uint64_t rate_at(const struct rate *rate, uint64_t time_ns)
{
	uint64_t left;

	return rate->track ? levels_of(rate, rate->track->phases[phase_at(rate->track->workload,
									  time_ns, &left)])
			   : rate->steady;
}

static uint128 since_start(const struct rate *rate, uint64_t time_ns)
{
	const struct workload *workload = rate->track->workload;
	const uint64_t elapsed = time_ns - workload->start_ns;
	const uint64_t cycles = elapsed / cycle_of(workload), offset = elapsed % cycle_of(workload);
	uint64_t begin = 0;
	uint128 sum = 0;

	for (size_t phase = 0; phase < workload->nr_phases; phase++) {
		const uint64_t end = workload->ends_ns[phase];
		const uint64_t partial = offset <= begin ? 0 : MIN(offset, end) - begin;

		sum += (uint128)levels_of(rate, rate->track->phases[phase]) *
		       (cycles * (end - begin) + partial);
		begin = end;
	}
	return sum;
}

uint128 rate_integrate(const struct rate *rate, uint64_t from_ns, uint64_t length_ns)
{
	if (!rate->track)
		return (uint128)rate->steady * length_ns;
	return since_start(rate, from_ns + length_ns) - since_start(rate, from_ns);
}

/* Spans that lie within one phase are all alike, so a long phase costs no more than a short one. */
static uint128 sum_spans(const struct rate *rate, uint64_t from_ns, uint64_t length_ns,
			 uint64_t stride_ns, uint64_t times)
{
	uint128 sum = 0;

	while (times) {
		uint64_t left, alike = 1;

		phase_at(rate->track->workload, from_ns, &left);
		if (left >= length_ns)
			alike = MIN(times, (left - length_ns) / stride_ns + 1);
		sum += rate_integrate(rate, from_ns, length_ns) * alike;
		from_ns += alike * stride_ns;
		times -= alike;
	}
	return sum;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

uint128 rate_integrate_repeated(const struct rate *rate, uint64_t from_ns, uint64_t length_ns,
				uint64_t stride_ns, uint64_t times)
{
	if (!rate->track)
		return rate_integrate(rate, from_ns, length_ns) * times;
	/* After this many strides, the spans meet the phases as they did at first. */
	const uint64_t cycle = cycle_of(rate->track->workload),
		       beat = cycle / common_divisor(cycle, stride_ns);
	const uint128 rest = sum_spans(rate, from_ns, length_ns, stride_ns, times % beat);

	return times < beat ? rest
			    : rest + sum_spans(rate, from_ns, length_ns, stride_ns, beat) *
					      (times / beat);
}
