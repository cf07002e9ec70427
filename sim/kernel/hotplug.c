/* Takes CPUs offline, and brings them back. */
#include "sim/kernel/bperf.h"
#include "sim/kernel/install.h"
#include "sim/kernel/remove.h"
#include "sim/kernel/rivals.h"
#include "sim/kernel/switch.h"

static int own_cpus(struct sim *sim, const struct pmu *pmu, struct cpuset **out)
{
	struct cpuset **slot = &sim->pmu_cpus[pmu_index(sim, pmu)];

	if (!*slot) {
		ALLOC(&sim->arena, *slot, 1);
		**slot = pmu->cpus;
	}
	*out = *slot;
	return 0;
}

/* The first CPU of the set that is in the same domain; or -1. */
static int first_in_domain(const struct sim *sim, const struct pmu *pmu, const struct cpuset *set,
			   int cpu)
{
	FOR_EACH_CPU(other, set)
		if (machine_same_domain(sim->machine, pmu->scope, other, cpu))
			return other;
	return -1;
}

static bool can_migrate(const struct sim_event *event, const struct cpu_pmu *from)
{
	return event->pmu_context == &from->own && event->leader->pmu_context == &from->own &&
	       !event->leader->detached;
}

/*
 * Linux 6.12, perf_pmu_migrate_context(): members first, then leaders, each oldest first. Every
 * event that is not in error comes out enabled, even one that was disabled.
 */
static int migrate(struct sim *sim, struct cpu_pmu *from, int cpu)
{
	struct context *context = from->own.context;
	struct pmu_context *to;

	TRY(context_get_pmu(sim, &sim->cpus[cpu].context, from->pmu, &to));
	cpu_touch(sim, &sim->cpus[cpu]);
	pass_sched_out(sim->scheduler, from, CPU_PINNED, sim->now_ns);
	pass_sched_out(sim->scheduler, from, CPU_FLEXIBLE, sim->now_ns);
	FOR_EACH_EVENT(event, context)
		if (can_migrate(event, from))
			event_set_state(event, MIN(event->state, STATE_OFF), sim->now_ns);
	for (int leaders = 0; leaders < 2; leaders++) {
		FOR_EACH_EVENT(event, context) {
			if (!can_migrate(event, from) || (event->leader == event) != leaders)
				continue;
			event->cpu = (int16_t)cpu;
			event_move(sim, event, to);
			if (event->state == STATE_OFF)
				event_set_state(event, STATE_WAITING, sim->now_ns);
			event_install(sim, event);
		}
	}
	return 0;
}

/* Another CPU of the domain takes over, if this one stood for it. */
static int leave_pmu(struct sim *sim, const struct pmu *pmu, int cpu)
{
	struct cpu_pmu *cpu_pmu = cpu_find_pmu(&sim->cpus[cpu], pmu, false);
	struct cpuset *cpus;

	if (!cpuset_has(sim_pmu_cpus(sim, pmu), cpu))
		return 0;
	TRY(own_cpus(sim, pmu, &cpus));
	cpuset_remove(cpus, cpu);
	const int heir = pmu_needs_cpu(pmu) ? first_in_domain(sim, pmu, &sim->online, cpu) : -1;

	if (heir < 0)
		return 0;
	cpuset_add(cpus, heir);
	return cpu_pmu ? migrate(sim, cpu_pmu, heir) : 0;
}

static void move_tasks(struct sim *sim, struct sim_cpu *cpu)
{
	const int refuge = cpuset_next(&sim->online, -1);

	FOR_EACH(struct task, task, &cpu->sharers, in_cpu)
		task_want(sim, task, refuge, ARRIVE_SHARING);
	FOR_EACH(struct task, task, &cpu->placed, in_cpu)
		task_want(sim, task, refuge, ARRIVE_AHEAD);
}

/* Linux 6.12, perf_event_exit_cpu(): what is left stops, and does not come back with the CPU. */
static void stop_events(struct sim *sim, const struct sim_cpu *cpu)
{
	FOR_EACH_CPU_PMU(cpu_pmu, cpu) {
		pass_sched_out(sim->scheduler, cpu_pmu, CPU_PINNED, sim->now_ns);
		pass_sched_out(sim->scheduler, cpu_pmu, CPU_FLEXIBLE, sim->now_ns);
	}
	FOR_EACH(struct context, context, &sim->contexts, in_sim) {
		if (context->host != &cpu->context)
			continue;
		FOR_EACH_EVENT(event, context)
			event_set_state(event, MIN(event->state, STATE_OFF), sim->now_ns);
		FOR_EACH_EVENT(event, context)
			event_detach(sim, event, STATE_OFF);
	}
}

static int take_offline(struct sim *sim, int number)
{
	const struct hardware *hardware = &sim->machine->hardware;
	struct sim_cpu *cpu = &sim->cpus[number];

	if (cpuset_count(&sim->online) == 1)
		return -EBUSY;
	cpuset_remove(&sim->online, number);
	move_tasks(sim, cpu);
	cpu_touch(sim, cpu);
	bperf_switch(sim, number);
	TRY(cpu_set_watchdog(sim, number, false));
	for (size_t i = 0; i < hardware->pmus.n; i++)
		TRY(leave_pmu(sim, &hardware->pmus.v[i], number));
	stop_events(sim, cpu);
	return 0;
}

static int bring_online(struct sim *sim, int cpu)
{
	const struct hardware *hardware = &sim->machine->hardware;
	struct cpuset *cpus;

	cpuset_add(&sim->online, cpu);
	for (size_t i = 0; i < hardware->pmus.n; i++) {
		const struct pmu *pmu = &hardware->pmus.v[i];

		if (first_in_domain(sim, pmu, &pmu->cpus, cpu) < 0 ||
		    first_in_domain(sim, pmu, sim_pmu_cpus(sim, pmu), cpu) >= 0)
			continue;
		TRY(own_cpus(sim, pmu, &cpus));
		cpuset_add(cpus, cpu);
	}
	return cpu_set_watchdog(sim, cpu, sim->watchdog);
}

/* Of a CPU that was offline when the machine was described, nothing is known. */
int sim_set_online(struct sim *sim, int cpu, bool online)
{
	if (!cpuset_has(&sim->machine->hardware.online, cpu))
		return -EINVAL;
	if (cpuset_has(&sim->online, cpu) == online)
		return 0;
	return online ? bring_online(sim, cpu) : take_offline(sim, cpu);
}
