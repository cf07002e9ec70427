/* Makes and frees a simulator, and shows it as a backend. */
#include "sim/state.h"

#include <stdlib.h>
#include <string.h>

/* Standard input, output and error. */
enum { DESCRIPTORS_IN_USE = 3 };

const char *sim_intern(struct sim *sim, const char *label)
{
	size_t known;

	if (map_get(&sim->labels, label, &known))
		return sim->label_texts.v[known];
	const char *copy = arena_strdup(&sim->arena, label);

	if (strings_push(&sim->arena, &sim->label_texts, copy) == 0)
		map_put(&sim->arena, &sim->labels, copy, sim->label_texts.n - 1);
	return copy;
}

struct handle *sim_handle(const struct sim *sim, int handle)
{
	struct handle *slot =
		handle >= 0 && (size_t)handle < sim->handles.n ? &sim->handles.v[handle] : NULL;

	return slot && (slot->event || slot->follower) ? slot : NULL;
}

uint64_t sim_event_id(const struct sim *sim, int handle)
{
	const struct handle *slot = sim_handle(sim, handle);

	return slot && slot->event ? slot->event->id : 0;
}

static struct sim *begin_call(struct backend *self)
{
	struct sim *sim = (struct sim *)self;

	sim_advance_to(sim, sim->now_ns + sim->machine->limits.call_cost_ns);
	return sim;
}

/* The lowest free handle, as with descriptors. */
static int free_handle(struct sim *sim)
{
	if (sim->open_handles + DESCRIPTORS_IN_USE >= sim->descriptor_limit) {
		sim->refusal = (struct miss){ 0 };
		return refuse(&sim->refusal, -EMFILE, REASON_DESCRIPTORS,
			      "the process has used up its file descriptors");
	}
	while (sim_handle(sim, (int)sim->first_free_handle))
		sim->first_free_handle++;
	if (sim->first_free_handle == sim->handles.n)
		PUSH(&sim->arena, sim->handles, (struct handle){ 0 });
	return (int)sim->first_free_handle;
}

static int do_open(struct backend *self, const struct open_call *call)
{
	struct sim *sim = begin_call(self);
	const int handle = free_handle(sim);
	const struct handle *leader = sim_handle(sim, call->group);

	TRY(handle);
	if (call->group != -1 && (!leader || !leader->event)) {
		sim->refusal = (struct miss){ 0 };
		return refuse(&sim->refusal, -EBADF, REASON_NEEDS_LEADER,
			      "its leader is not an open event");
	}
	TRY(event_open(sim, call, leader ? leader->event : NULL, USER_SELF,
		       &sim->handles.v[handle].event));
	sim->open_handles++;
	return handle;
}

static int do_open_shared(struct backend *self, const struct open_call *call)
{
	struct sim *sim = begin_call(self);
	const int handle = free_handle(sim);

	TRY(handle);
	TRY(bperf_open(sim, call, &sim->handles.v[handle].follower));
	sim->open_handles++;
	return handle;
}

static int do_control(struct backend *self, int handle, enum control op, bool whole_group)
{
	struct sim *sim = begin_call(self);
	const struct handle *slot = sim_handle(sim, handle);

	if (!slot)
		return -EBADF;
	if (slot->follower) {
		bperf_control(slot->follower, op);
		return 0;
	}
	event_control(sim, whole_group ? slot->event->leader : slot->event, op);
	if (whole_group)
		FOR_EACH_MEMBER(member, slot->event->leader)
			event_control(begin_call(self), member, op);
	return 0;
}

static int do_read(struct backend *self, int handle, void *buffer, size_t size)
{
	struct sim *sim = begin_call(self);
	const struct handle *slot = sim_handle(sim, handle);

	if (!slot)
		return -EBADF;
	if (slot->event)
		return event_read(sim, slot->event, buffer, size);
	const struct totals totals = bperf_read(sim, slot->follower);

	return totals_encode(&totals, NULL, FORMAT_TIMES, buffer, size);
}

static int do_samples(struct backend *self, int handle, void *buffer, size_t size)
{
	struct sim *sim = (struct sim *)self;
	const struct handle *slot = sim_handle(sim, handle);

	if (!slot)
		return -EBADF;
	return slot->event && slot->event->attr.sample_period
		       ? event_samples(sim, slot->event, buffer, size)
		       : -EINVAL;
}

static void do_close(struct backend *self, int handle)
{
	struct sim *sim = begin_call(self);
	struct handle *slot = sim_handle(sim, handle);

	if (!slot)
		return;
	if (slot->event)
		event_destroy(sim, slot->event);
	else
		bperf_close(sim, slot->follower);
	*slot = (struct handle){ 0 };
	sim->open_handles--;
	sim->first_free_handle = MIN(sim->first_free_handle, (size_t)handle);
}

static uint64_t do_now(struct backend *self)
{
	return ((struct sim *)self)->now_ns;
}

static int do_move(struct backend *self, int pid, int cpu)
{
	return cpu < 0 ? -EINVAL : sim_task_place(begin_call(self), pid, cpu);
}

static int do_threads(struct backend *self, int pid, struct arena *arena, threads *out)
{
	const struct sim *sim = (struct sim *)self;
	const struct task *member = pid < 0 ? NULL : task_find(sim, pid);

	if (pid >= 0 && !member)
		return -ESRCH;
	FOR_EACH_TASK(task, sim)
		if (!task->exited && (!member || task->process == member->process))
			PUSH(arena, *out,
			     (struct thread){ task->pid, arena_strdup(arena, task->name) });
	return arena_status(arena, 0);
}

static bool do_raise_descriptor_limit(struct backend *self)
{
	struct sim *sim = (struct sim *)self;
	const bool room = sim->descriptor_limit < sim->machine->limits.descriptors_hard;

	sim->descriptor_limit = sim->machine->limits.descriptors_hard;
	return room;
}

static void do_free(struct backend *self)
{
	sim_free((struct sim *)self);
}

static const struct backend_ops operations = {
	.open = do_open,
	.open_shared = do_open_shared,
	.control = do_control,
	.read = do_read,
	.samples = do_samples,
	.close = do_close,
	.now = do_now,
	.wait = script_wait,
	.spawn = script_spawn,
	.release = script_release,
	.terminate = script_terminate,
	.move = do_move,
	.threads = do_threads,
	.raise_descriptor_limit = do_raise_descriptor_limit,
	.free = do_free,
};

static bool disturbs_sibling(const struct pmu *pmu)
{
	for (size_t i = 0; i < pmu->constraints.n; i++)
		if (pmu->constraints.v[i].corrupts_sibling)
			return true;
	return false;
}

/* The ring runs in the order of CPU numbers. */
static void join_siblings(struct sim *sim, struct lane *lane)
{
	for (int cpu = lane->cpu - 1; cpu >= 0; cpu--) {
		struct lane *other = sim->cpus[cpu].lanes
					     ? sim->cpus[cpu].lanes[pmu_index(sim, lane->pmu)]
					     : NULL;

		if (other && machine_same_domain(sim->machine, SCOPE_CORE, cpu, lane->cpu)) {
			lane->sibling = other->sibling;
			other->sibling = lane;
			return;
		}
	}
}

static int add_cpu(struct sim *sim, int number)
{
	const struct machine *machine = sim->machine;
	struct sim_cpu *cpu = &sim->cpus[number];
	struct lane *lane;

	cpu->context = (struct context){ .cpu = number, .running = true };
	link_init(&cpu->context.events);
	cpu->lanes = arena_alloc(&sim->arena, machine->hardware.pmus.n, sizeof(struct lane *));
	if (!cpu->lanes)
		return -ENOMEM;
	for (size_t i = 0; i < machine->hardware.pmus.n; i++) {
		const struct pmu *pmu = &machine->hardware.pmus.v[i];

		if (pmu != sim->software && !(pmu_is_core(pmu) && cpuset_has(&pmu->cpus, number)))
			continue;
		TRY(lane_get(sim, number, pmu, &lane));
		if (machine->hardware.smt && disturbs_sibling(pmu))
			join_siblings(sim, lane);
	}
	return 0;
}

static int boot(struct sim *sim)
{
	const struct machine *machine = sim->machine;

	ALLOC(&sim->arena, sim->cpus, (size_t)machine->hardware.nr_cpus);
	FOR_EACH_CPU(cpu, &machine->hardware.online)
		TRY(add_cpu(sim, cpu));
	if (machine->kernel.nmi_watchdog)
		TRY(watchdog_start(sim));
	TRY(sim_task_fork(sim, &(struct task_spec){ .name = "main" }));
	return sim_task_place(sim, SIM_MAIN_PID, cpuset_next(&machine->hardware.online, -1));
}

int sim_new(struct sim **out, const struct machine *machine)
{
	struct sim *sim = calloc(1, sizeof(*sim));

	if (!sim)
		return -ENOMEM;
	*sim = (struct sim){
		.backend = { &operations, machine },
		.machine = machine,
		.software = machine_pmu_of_type(machine, PERF_TYPE_SOFTWARE),
		.next_script_ns = NO_DEADLINE,
		.descriptor_limit = machine->limits.descriptors,
		.next_pid = SIM_MAIN_PID,
		.next_user = FIRST_RIVAL,
	};
	link_init(&sim->tasks);
	link_init(&sim->events);
	const int err = boot(sim);

	if (err) {
		sim_free(sim);
		return err;
	}
	*out = sim;
	return 0;
}

void sim_free(struct sim *sim)
{
	if (!sim)
		return;
	FOR_EACH(struct sim_event, event, &sim->events, in_sim)
		free(event);
	FOR_EACH_TASK(task, sim) {
		free(task->queues);
		free(task);
	}
	arena_free(&sim->arena);
	free(sim);
}

struct backend *sim_backend(struct sim *sim)
{
	return &sim->backend;
}

void sim_set_stepping(struct sim *sim, bool stepping)
{
	sim->stepping = stepping;
}

const struct cpuset *sim_online(const struct sim *sim)
{
	return &sim->machine->hardware.online;
}
