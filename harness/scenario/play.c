/* Walks the steps. One that acts on something which failed to be made is left out. */
#include "harness/scenario/steps.h"

#include "core/base/number.h"

#include <string.h>
#include <time.h>

static int choose_event(const struct event_list *list, const struct step *step,
			struct perf_event_attr *attr, struct diag *diag)
{
	const struct node *node = node_get(step->node, "event");
	const struct event *first = &list->events.v[0];

	if (list->items.n > 1 || first->tool)
		return FAIL(diag, node->place,
			    "an open step takes one event that the kernel counts; join events with "
			    "'group'");
	*attr = first->attr;
	if (list->events.n == 1)
		return 0;
	/* This is the system call, not perf: a generic event names no PMU, and the kernel picks
	 * one. */
	if (attr_is_generic(attr)) {
		attr->config &= BIT(EXTENDED_TYPE_SHIFT) - 1;
		return 0;
	}
	return FAIL(diag, node->place, "'%s' is on several PMUs; name one, as in %s/.../",
		    node->text, first->pmu->name);
}

int play_prepare_open(struct arena *arena, struct catalog *catalog, const struct step *step,
		      struct open_call *call, struct diag *diag)
{
	const struct node *event = node_get(step->node, "event");
	struct event_list list = { .arena = arena, .catalog = catalog };

	*call = (struct open_call){ .pid = step->pid,
				    .cpu = step->cpu,
				    .group = -1,
				    .flags = PERF_FLAG_FD_CLOEXEC,
				    .label = step->name };
	if (event) {
		TRY(event_list_add(&list, event->text, node_text_place(event), diag));
		TRY(choose_event(&list, step, &call->attr, diag));
	}
	call->attr.size = sizeof(call->attr);
	call->attr.read_format = FORMAT_TIMES;
	return attr_apply(arena, node_get(step->node, "attr"), catalog->machine, &call->attr, diag);
}

static int keep_finding(struct play *play, size_t index)
{
	const struct step *step = &play->scenario->steps.v[index];
	const struct played *own = &play->steps[index];

	if (play->observe_only && play->sim)
		PUSH(play->arena, play->findings,
		     (struct finding){
			     index, step->name,
			     catalog_describe(play->arena, play->catalog, &own->attr, step->cpu),
			     own->err ? sim_refusal(play->sim, play->arena)
				      : sim_cause(play->sim, own->handle, play->arena),
			     false });
	return 0;
}

static int step_open(struct play *play, const struct step *step, struct played *own,
		     struct diag *diag)
{
	const size_t index = (size_t)(own - play->steps);
	struct check c = { .play = play, .step = step };
	struct open_call call;
	const int err = play_prepare_open(play->arena, play->catalog, step, &call, diag);

	if (!play->sim && step->expect->error && (err == -ENODEV || err == -ENOENT)) {
		own->done = false; /* the real machine lacks the PMU that was to refuse it */
		return 0;
	}
	TRY(err);
	if (step->group != NO_STEP)
		call.group = play->steps[step->group].handle;
	if (step->task != NO_STEP)
		call.pid = play->steps[step->task].handle;
	const int handle = play->backend->ops->open(play->backend, &call);

	*own = (struct played){ .done = true,
				.err = MIN(handle, 0),
				.handle = MAX(handle, -1),
				.attr = call.attr,
				.leader = step->group == NO_STEP ? index : step->group };
	if (handle == -ENOMEM)
		return handle;
	if (!play->sim && handle != step->expect->error &&
	    (handle == -EACCES || handle == -EPERM || handle == -ENOSYS)) {
		play->skip = arena_printf(
			play->arena,
			"this user may not open '%s' here (%s, perf_event_paranoid %d)", step->name,
			strerrorname_np(-handle), play->backend->machine->kernel.paranoid);
		return 0;
	}
	if (own->err && play->sim &&
	    (own->err != step->expect->error || step->expect->own.reason >= 0))
		c.cause = sim_refusal(play->sim, play->arena);
	TRY(check_error(&c, own->err));
	if (!own->err)
		return 0;
	TRY(check_fate(&c, &step->expect->own, FATE_REFUSED));
	return keep_finding(play, index);
}

static void close_event(struct play *play, size_t index)
{
	play->backend->ops->close(play->backend, play->steps[index].handle);
	play->steps[index].handle = -1;
}

static int step_close(struct play *play, const struct step *step)
{
	struct played *target = &play->steps[step->target];

	if (play->scenario->steps.v[step->target].kind == STEP_RIVAL) {
		sim_rival_remove(play->sim, target->handle);
		return 0;
	}
	TRY(keep_finding(play, step->target));
	close_event(play, step->target);
	for (size_t i = step->target; &play->scenario->steps.v[i] != step; i++)
		if (play->steps[i].leader == step->target)
			play->steps[i].leader = i;
	return 0;
}

static uint64_t time_on_cpu(void)
{
	struct timespec time = { 0 };

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static int step_wait(struct play *play, const struct step *step)
{
	const struct backend_ops *ops = play->backend->ops;
	const struct wait wait = { .deadline_ns = ops->now(play->backend) + step->ns,
				   .busy = step->kind == STEP_RUN };
	struct task_end unused;

	const uint64_t before = play->sim ? 0 : time_on_cpu();

	TRY(ops->wait(play->backend, &wait, &unused));
	if (!play->sim && wait.busy)
		play->preempted_ns += step->ns - MIN(step->ns, time_on_cpu() - before);
	return 0;
}

static int check_cpu(const struct play *play, const struct step *step, struct diag *diag)
{
	const struct machine *machine = play->backend->machine;

	if (step->cpu < 0 || step->expect->error ||
	    cpuset_has(&machine->hardware.online, step->cpu))
		return 0;
	return FAIL(diag, step->node->place, "%s has no CPU %d; it has %s", machine->name,
		    step->cpu, cpuset_format(play->arena, &machine->hardware.online));
}

static int add_rival(struct play *play, const struct step *step, struct diag *diag)
{
	struct node *copies;

	ALLOC(play->arena, copies, 3);
	copies[0] = *step->node;
	copies[0].first = &copies[1];
	copies[1] = *node_get(step->node, "events");
	copies[1].next = NULL;
	if (node_get(step->node, "cpus")) {
		copies[1].next = &copies[2];
		copies[2] = *node_get(step->node, "cpus");
		copies[2].next = NULL;
	}
	return rival_add(play->sim, play->catalog, copies, diag);
}

/* The steps that need a simulator. Returns the handle of what the step makes. */
static int step_simulated(struct play *play, const struct step *step, int pid, struct diag *diag)
{
	switch (step->kind) {
	case STEP_FORK:
		pid = sim_task_fork(play->sim, &(struct task_spec){ .parent = pid,
								    .thread = step->thread,
								    .name = step->name });
		TRY(pid);
		TRY(sim_task_place(play->sim, pid, step->cpu));
		return pid;
	case STEP_MIGRATE:
		return sim_task_place(play->sim, pid, step->cpu);
	case STEP_EXEC:
		return sim_task_exec(play->sim, pid, NULL);
	case STEP_EXIT:
		return sim_task_exit(play->sim, pid);
	case STEP_RIVAL:
		return add_rival(play, step, diag);
	default:
		return workloads_add(play->sim, play->catalog, step->subject, diag);
	}
}

static int play_step(struct play *play, const struct step *step, struct played *own,
		     struct diag *diag)
{
	const int target =
		step->target == NO_STEP ? SIM_MAIN_PID : play->steps[step->target].handle;
	struct backend *backend = play->backend;
	struct check c = { .play = play, .step = step };

	if (step->left_out || target < 0 ||
	    (step->task != NO_STEP && play->steps[step->task].handle < 0) ||
	    (step->group != NO_STEP && play->steps[step->group].handle < 0))
		return 0;
	own->done = true;
	if (step->kind == STEP_MIGRATE || step->kind == STEP_FORK)
		TRY(check_cpu(play, step, diag));
	switch (step->kind) {
	case STEP_OPEN:
		return step_open(play, step, own, diag);
	case STEP_ENABLE:
	case STEP_DISABLE:
	case STEP_RESET:
		own->err = backend->ops->control(backend, target,
						 (enum control)(step->kind - STEP_ENABLE),
						 step->whole_group);
		return check_error(&c, own->err);
	case STEP_READ:
		return step_read(play, step, own, diag);
	case STEP_SAMPLES:
		return step_samples(play, step, own);
	case STEP_CLOSE:
		return step_close(play, step);
	case STEP_RUN:
	case STEP_SLEEP:
		return step_wait(play, step);
	case STEP_STAT:
		return step_stat(play, step, own, diag);
	case STEP_COLLECT:
		return step_collect(play, step);
	default:
		break;
	}
	if (step->kind != STEP_MIGRATE || step->target != NO_STEP)
		return own->handle = step_simulated(play, step, target, diag);
	own->err = backend->ops->move(backend, 0, step->cpu);
	return check_error(&c, own->err);
}

static int play_steps(struct play *play, struct diag *diag)
{
	const struct scenario *scenario = play->scenario;
	const size_t end = play->stop_before ? play->stop_before : scenario->steps.n;
	struct backend *backend = play->backend;
	struct task_end unused;

	if (play->sim) {
		TRY(workloads_add(play->sim, play->catalog, scenario->workload, diag));
		TRY(rivals_add(play->sim, play->catalog, scenario->rivals, diag));
	} else {
		/* A scenario that needs a particular CPU names it, so a confined task may stay
		 * where it is. */
		backend->ops->move(backend, 0, cpuset_next(&backend->machine->hardware.online, -1));
		/* Under a virtual clock, this says that only the steps let time pass. */
		TRY(backend->ops->wait(backend, &(struct wait){ .busy = true }, &unused));
	}
	const struct pmu *core = machine_core_pmu(backend->machine, -1);

	if (play->pace && core)
		sim_advance_to(play->sim, (uint64_t)(play->phase * (double)core->mux_interval_ns));
	const uint64_t start = backend->ops->now(backend);

	for (size_t i = 0; i < end && !play->skip; i++) {
		TRY(play_step(play, &scenario->steps.v[i], &play->steps[i], diag));
		if (play->pace)
			sim_advance_to(play->sim, start + play->pace->steps[i].time_ns);
		if (play->observe_only)
			play->steps[i].time_ns = backend->ops->now(backend) - start;
	}
	for (size_t i = 0; i < end && !play->stop_before; i++)
		if (scenario->steps.v[i].kind == STEP_OPEN && play->steps[i].handle >= 0)
			TRY(keep_finding(play, i));
	return 0;
}

int play_scenario(struct play *play, struct diag *diag)
{
	const size_t count = play->scenario->steps.n;

	ALLOC(play->arena, play->steps, count);
	for (size_t i = 0; i < count; i++)
		play->steps[i] = (struct played){ .handle = -1, .leader = NO_STEP };
	const int err = play_steps(play, diag);

	/* A simulator is thrown away whole; the real machine has to be left as it was found. */
	for (size_t i = count; !play->sim && i-- > 0;) {
		client_end(play->steps[i].client);
		if (play->scenario->steps.v[i].kind == STEP_OPEN && play->steps[i].handle >= 0)
			close_event(play, i);
	}
	return arena_status(play->arena, err);
}
