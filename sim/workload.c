#include "sim/state.h"

int sim_workload_new(struct sim *sim, const struct workload_spec *spec, struct workload **out)
{
	struct workload *workload;

	ALLOC(&sim->arena, workload, 1);
	ALLOC(&sim->arena, workload->ends_ns, spec->nr_phases);
	workload->task = spec->task ? arena_strdup(&sim->arena, spec->task) : NULL;
	workload->on_all_cpus = !spec->cpus;
	if (spec->cpus)
		workload->cpus = *spec->cpus;
	workload->nr_phases = spec->nr_phases;
	for (size_t i = 0; i < spec->nr_phases; i++)
		workload->ends_ns[i] = (i ? workload->ends_ns[i - 1] : 0) + spec->lengths_ns[i];
	*out = workload;
	return arena_status(&sim->arena, 0);
}

static int find_track(struct sim *sim, struct workload *workload, const struct signal *signal,
		      struct track **out)
{
	struct track track = { .signal = *signal, .workload = workload };

	for (size_t i = 0; i < workload->tracks.n; i++) {
		*out = &workload->tracks.v[i];
		if (signals_equal(&(*out)->signal, signal))
			return 0;
	}
	if (workload->tracks.n == MAX_WORKLOAD_EVENTS)
		return -E2BIG;
	ALLOC(&sim->arena, track.phases, workload->nr_phases);
	for (size_t phase = 0; phase < workload->nr_phases; phase++)
		track.phases[phase] = default_rate(sim->machine, signal);
	PUSH(&sim->arena, workload->tracks, track);
	*out = &workload->tracks.v[workload->tracks.n - 1];
	return 0;
}

/* A rate with no level is shared between user and kernel as the default one is. */
static void set_split(struct split *split, const struct perf_event_attr *attr, uint64_t rate,
		      struct split usual)
{
	if (attr->exclude_kernel) {
		split->user = rate;
	} else if (attr->exclude_user) {
		split->kernel = rate;
	} else {
		split->kernel = usual.kernel ? (uint64_t)((uint128)rate * usual.kernel /
							  (usual.user + usual.kernel))
					     : 0;
		split->user = rate - split->kernel;
	}
}

int sim_workload_set(struct sim *sim, struct workload *workload, const struct rate_spec *spec)
{
	struct signal signal;
	struct track *track;

	if (signal_of(spec->attr, spec->pmu, &signal))
		return -ENOENT;
	TRY(find_track(sim, workload, &signal, &track));
	for (size_t phase = spec->first_phase; phase < spec->end_phase; phase++)
		set_split(&track->phases[phase], spec->attr, spec->per_second,
			  default_rate(sim->machine, &signal));
	return 0;
}

int sim_workload_start(struct sim *sim, struct workload *workload)
{
	workload->start_ns = sim->now_ns;
	PUSH(&sim->arena, sim->workloads, workload);
	FOR_EACH_CPU(cpu, &sim->machine->hardware.online)
		cpu_rebind(sim, cpu);
	return 0;
}
