/* Tasks: fork, exec, exit, and going on and off CPUs. */
#include "sim/state.h"

#include <stdlib.h>

struct task *task_find(const struct sim *sim, int pid)
{
	FOR_EACH_TASK(task, sim)
		if (task->pid == (pid ? pid : SIM_MAIN_PID) && !task->exited)
			return task;
	return NULL;
}

void task_release_if_done(struct task *task)
{
	if (!task->reaped || !list_is_empty(&task->context.events))
		return;
	link_remove(&task->in_sim);
	free(task->queues);
	free(task);
}

/* One occurrence of a software event that happens in the kernel. */
static void count_occurrence(struct context *context, uint64_t config)
{
	FOR_EACH_EVENT(event, context) {
		if (event->attr.type != PERF_TYPE_SOFTWARE || event->attr.config != config ||
		    event->attr.exclude_kernel)
			continue;
		event->own.count += event->state == STATE_ON ? NS_PER_S : 0;
		event->own.truth += event_is_enabled(event) ? NS_PER_S : 0;
	}
}

static void count_on_cpu(struct sim *sim, struct task *task, uint64_t config)
{
	count_occurrence(&task->context, config);
	count_occurrence(&sim->cpus[task->context.cpu].context, config);
}

void cpu_rebind(struct sim *sim, int cpu)
{
	struct task *task = sim->cpus[cpu].current;

	cpu_sync(sim, cpu);
	FOR_EACH_EVENT(event, &sim->cpus[cpu].context)
		account_rebind(sim, event);
	if (task)
		FOR_EACH_EVENT(event, &task->context)
			account_rebind(sim, event);
}

static void switch_out(struct sim *sim, struct sim_cpu *cpu)
{
	struct task *task = cpu->current;

	if (!task->exited)
		count_on_cpu(sim, task, PERF_COUNT_SW_CONTEXT_SWITCHES);
	for (size_t i = 0; i < sim->machine->hardware.pmus.n; i++)
		if (cpu->lanes[i])
			lane_task_out(sim, cpu->lanes[i]);
	FOR_EACH_EVENT(event, &task->context)
		account_truth(event, sim->now_ns);
	task->context.clock_ns += sim->now_ns - task->context.since_ns;
	task->context.running = false;
	cpu->current = NULL;
}

static bool has_pinned_group(const struct task *task)
{
	FOR_EACH_EVENT(event, &task->context)
		if (event->attr.pinned)
			return true;
	return false;
}

/* A task's pinned groups rank above the CPU's flexible ones, so those come off first. */
static void place_task_groups(struct sim *sim, const struct task *task)
{
	const struct sim_cpu *cpu = &sim->cpus[task->context.cpu];
	const bool pinned = has_pinned_group(task);

	for (size_t i = 0; task->queues && i < sim->machine->hardware.pmus.n; i++)
		if (cpu->lanes[i])
			lane_replace(sim, cpu->lanes[i], false, pinned);
}

static void switch_in(struct sim *sim, int cpu, struct task *task)
{
	const bool moved = task->context.cpu >= 0 && task->context.cpu != cpu;

	task->context.cpu = cpu;
	FOR_EACH_EVENT(event, &task->context)
		account_rebind(sim, event);
	task->context.running = true;
	task->context.since_ns = sim->now_ns;
	sim->cpus[cpu].current = task;
	place_task_groups(sim, task);
	if (moved)
		count_on_cpu(sim, task, PERF_COUNT_SW_CPU_MIGRATIONS);
}

/* Gives a CPU to the task that came last among those that want it. */
static void choose_task(struct sim *sim, int number)
{
	struct task *best = NULL;

	if (number < 0)
		return;
	struct sim_cpu *cpu = &sim->cpus[number];

	FOR_EACH_TASK(task, sim)
		if (task->wanted_cpu == number && (!best || task->arrival > best->arrival))
			best = task;
	if (best == cpu->current)
		return;
	cpu_sync(sim, number);
	bperf_switch(sim, number);
	if (cpu->current)
		switch_out(sim, cpu);
	if (best)
		switch_in(sim, number, best);
	if (sim->workloads.n)
		cpu_rebind(sim, number);
}

void task_want(struct sim *sim, struct task *task, int cpu, bool ahead)
{
	const int before = task->wanted_cpu;

	task->wanted_cpu = cpu;
	task->arrival = ahead ? ++sim->arrivals : 0;
	if (before != cpu)
		choose_task(sim, before);
	choose_task(sim, cpu);
}

int sim_task_place(struct sim *sim, int pid, int cpu)
{
	struct task *task = task_find(sim, pid);

	if (!task)
		return -ESRCH;
	if (cpu != -1 && !cpuset_has(&sim->machine->hardware.online, cpu))
		return -EINVAL;
	task_want(sim, task, cpu, true);
	return 0;
}

static int inherit_events(struct sim *sim, struct task *parent, struct task *child, bool thread)
{
	if (parent->context.running)
		cpu_sync(sim, parent->context.cpu);
	for (size_t i = 0; parent->queues && i < 2 * sim->machine->hardware.pmus.n; i++) {
		struct queue *queue = &parent->queues[i / 2];

		FOR_EACH_GROUP(leader, i % 2 ? &queue->flexible : &queue->pinned)
			if (leader->attr.inherit && (thread || !leader->attr.inherit_thread))
				TRY(group_inherit(sim, leader, child));
	}
	return 0;
}

int sim_task_fork(struct sim *sim, const struct task_spec *spec)
{
	struct task *parent = spec->parent ? task_find(sim, spec->parent) : NULL;

	if (spec->parent && !parent)
		return -ESRCH;
	if (spec->pid && task_find(sim, spec->pid))
		return -EEXIST;
	const char *name = spec->name ? sim_intern(sim, spec->name) : NULL;
	struct task *task = sim->arena.failed ? NULL : calloc(1, sizeof(*task));

	if (!task)
		return -ENOMEM;
	while (!spec->pid && task_find(sim, sim->next_pid))
		sim->next_pid++;
	const int pid = spec->pid ? spec->pid : sim->next_pid++;
	const bool thread = parent && spec->thread;

	*task = (struct task){
		.context = { .task = task, .cpu = -1 },
		.name = parent ? parent->name : "task",
		.pid = pid,
		.process = thread ? parent->process : pid,
		.origin = thread ? parent->origin : pid,
		.wanted_cpu = -1,
		.sleep_at_ns = NO_DEADLINE,
		.exit_at_ns = NO_DEADLINE,
	};
	if (name)
		task->name = name;
	link_init(&task->context.events);
	list_append(&sim->tasks, &task->in_sim);
	if (parent && inherit_events(sim, parent, task, thread)) {
		sim_task_exit(sim, pid);
		return -ENOMEM;
	}
	return pid;
}

int sim_task_exec(struct sim *sim, int pid, const char *name)
{
	struct task *task = task_find(sim, pid);
	bool enabled = false;

	if (!task)
		return -ESRCH;
	if (task->context.running)
		cpu_sync(sim, task->context.cpu);
	FOR_EACH_EVENT(event, &task->context) {
		if (event->attr.enable_on_exec && event->state < STATE_WAITING) {
			event_set_state(sim, event, STATE_WAITING);
			enabled = true;
		}
		event->attr.enable_on_exec = 0;
		if (event->attr.remove_on_exec && event->parent)
			event_destroy(sim, event);
		else if (event->attr.remove_on_exec)
			event_detach(sim, event);
	}
	if (name)
		task->name = sim_intern(sim, name);
	if (task->context.running && enabled)
		place_task_groups(sim, task);
	if (task->context.running && sim->workloads.n)
		cpu_rebind(sim, task->context.cpu);
	return arena_status(&sim->arena, 0);
}

/* Inherited copies leave their counts with the original; the task's own events stay readable. */
void task_end(struct sim *sim, struct task *task)
{
	task->exited = true;
	task->sleep_at_ns = task->exit_at_ns = NO_DEADLINE;
	task_want(sim, task, -1, false);
	FOR_EACH_EVENT(event, &task->context)
		event_set_state(sim, event,
				event->state == STATE_ERROR && !event->parent ? STATE_ERROR
									      : STATE_EXITED);
	FOR_EACH_EVENT(event, &task->context)
		if (event->parent)
			event_destroy(sim, event);
}

int sim_task_exit(struct sim *sim, int pid)
{
	struct task *task = task_find(sim, pid);

	if (!task)
		return -ESRCH;
	task_end(sim, task);
	task->reaped = true;
	task_release_if_done(task);
	return 0;
}

bool sim_task_is_counted(const struct sim *sim, int pid)
{
	const struct task *task = task_find(sim, pid);

	if (task)
		FOR_EACH_EVENT(event, &task->context)
			if (event_is_enabled(event))
				return true;
	return false;
}
