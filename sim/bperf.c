/*
 * perf stat --bpf-counters. Each distinct attr has one CPU-wide event on every CPU. At each
 * context switch, what it counted since the last one is credited to the clients that match.
 */
#include "sim/state.h"

#include <string.h>

/* BPF_MAX_TRAMP_LINKS */
enum { MAX_FOLLOWERS = 38 };

struct slice {
	struct sim_event *event; /* NULL where the attr does not open */
	struct totals last, difference;
	int followers;
};

/* An entry of the attr map. Nothing ever deletes one: with no followers it is stale. */
struct shared {
	struct perf_event_attr attr;
	struct slice *slices; /* one for each CPU */
	struct link followers;
	int task_followers;
};

struct follower {
	struct link in_shared;
	struct shared *shared;
	int pid, cpu;
	bool enabled;
	struct totals totals;
};

static void run_leader(struct sim *sim, struct shared *shared, int cpu)
{
	const struct task *task = sim->cpus[cpu].current;
	struct slice *slice = &shared->slices[cpu];

	if (!slice->event)
		return;
	/* A pinned event that is off the PMU cannot be read, and the old difference is added again.
	 */
	if (slice->event->state != STATE_ERROR) {
		const struct totals now = event_totals(sim, slice->event), *last = &slice->last;

		slice->difference =
			(struct totals){ now.count - last->count, now.truth - last->truth,
					 now.enabled_ns - last->enabled_ns,
					 now.running_ns - last->running_ns };
		slice->last = now;
	}
	FOR_EACH(struct follower, follower, &shared->followers, in_shared)
		if (follower->enabled &&
		    (follower->cpu == cpu ||
		     (task && (task->pid == follower->pid || task->origin == follower->pid))))
			totals_add(&follower->totals, &slice->difference);
}

void bperf_switch(struct sim *sim, int cpu)
{
	for (size_t i = 0; i < sim->shared.n; i++)
		run_leader(sim, sim->shared.v[i], cpu);
}

struct totals bperf_read(struct sim *sim, struct follower *follower)
{
	if (follower->cpu >= 0)
		run_leader(sim, follower->shared, follower->cpu);
	else
		FOR_EACH_CPU(cpu, &sim->machine->hardware.online)
			run_leader(sim, follower->shared, cpu);
	return follower->totals;
}

/* Only a flag: the slice in progress is included at enable, and dropped at disable. */
void bperf_control(struct follower *follower, enum control op)
{
	if (op == CONTROL_RESET)
		follower->totals.count = follower->totals.truth = 0;
	else
		follower->enabled = op == CONTROL_ENABLE;
}

static void unload_leader(struct sim *sim, struct shared *shared)
{
	FOR_EACH_CPU(cpu, &sim->machine->hardware.online) {
		if (shared->slices[cpu].event)
			event_destroy(sim, shared->slices[cpu].event);
		shared->slices[cpu] = (struct slice){ 0 };
	}
}

static int load_leader(struct sim *sim, struct shared *shared, const char *label)
{
	const struct pmu *pmu = machine_pmu_for(sim->machine, &shared->attr, -1);
	const bool own_cpus = pmu && (!attr_is_generic(&shared->attr) ||
				      shared->attr.config >> EXTENDED_TYPE_SHIFT);

	FOR_EACH_CPU(cpu, own_cpus ? &pmu->cpus : &sim->machine->hardware.online) {
		const struct open_call call = {
			.attr = shared->attr, .pid = -1, .cpu = cpu, .label = label
		};
		const int err = event_open(sim, &call, NULL, USER_SELF, &shared->slices[cpu].event);

		if (err) {
			unload_leader(sim, shared);
			return err;
		}
	}
	return 0;
}

static int find_entry(struct sim *sim, const struct open_call *call, struct shared **out)
{
	struct shared *shared;

	for (size_t i = 0; i < sim->shared.n; i++) {
		*out = sim->shared.v[i];
		if (memcmp(&(*out)->attr, &call->attr, sizeof(call->attr)) == 0)
			return list_is_empty(&(*out)->followers)
				       ? load_leader(sim, *out, call->label)
				       : 0;
	}
	ALLOC(&sim->arena, shared, 1);
	ALLOC(&sim->arena, shared->slices, (size_t)sim->machine->hardware.nr_cpus);
	shared->attr = call->attr;
	link_init(&shared->followers);
	TRY(load_leader(sim, shared, call->label));
	if (sim->shared.n == (size_t)sim->machine->kernel.bperf_map_entries) {
		unload_leader(sim, shared);
		return refuse(&sim->refusal, -ENOSPC, REASON_TOO_MANY,
			      "the map of shared counters is full, stale entries included");
	}
	PUSH(&sim->arena, sim->shared, shared);
	*out = shared;
	return 0;
}

static int *follower_count(struct shared *shared, int cpu)
{
	return cpu < 0 ? &shared->task_followers : &shared->slices[cpu].followers;
}

int bperf_open(struct sim *sim, const struct open_call *call, struct follower **out)
{
	const struct task *task = call->pid < 0 ? NULL : task_find(sim, call->pid);
	struct follower *follower;
	struct shared *shared;

	sim->refusal = (struct miss){ 0 };
	if (call->group != -1 || call->attr.disabled ||
	    (task ? call->cpu != -1 : !cpuset_has(&sim->machine->hardware.online, call->cpu)))
		return refuse(&sim->refusal, -EINVAL, REASON_INVALID,
			      "a shared counter follows one task or one CPU, in no group");
	ALLOC(&sim->arena, follower, 1);
	TRY(find_entry(sim, call, &shared));
	if (shared->task_followers + shared->slices[MAX(call->cpu, 0)].followers >= MAX_FOLLOWERS)
		return refuse(&sim->refusal, -E2BIG, REASON_TOO_MANY,
			      "at most 38 clients can follow one shared counter");
	*follower = (struct follower){ .shared = shared,
				       .pid = task ? task->pid : -1,
				       .cpu = call->cpu };
	list_append(&shared->followers, &follower->in_shared);
	++*follower_count(shared, call->cpu);
	*out = follower;
	return 0;
}

void bperf_close(struct sim *sim, struct follower *follower)
{
	--*follower_count(follower->shared, follower->cpu);
	link_remove(&follower->in_shared);
	if (list_is_empty(&follower->shared->followers))
		unload_leader(sim, follower->shared);
}

struct sim_event *bperf_event(const struct sim *sim, const struct follower *follower)
{
	const struct slice *slices = follower->shared->slices;

	if (follower->cpu >= 0 && slices[follower->cpu].event)
		return slices[follower->cpu].event;
	FOR_EACH_CPU(cpu, &sim->machine->hardware.online)
		if (slices[cpu].event)
			return slices[cpu].event;
	return NULL;
}
