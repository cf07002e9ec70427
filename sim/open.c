/* perf_event_open(), with its checks in the kernel's order, and inheritance at fork. */
#include "sim/state.h"

#include <inttypes.h>
#include <stdlib.h>

#define KNOWN_FLAGS \
	(PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT | PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC)
#define KNOWN_SAMPLE_TYPES (BIT(25) - 1)

enum { MAX_SAMPLE_HZ = 100000, MAX_ATTR_BYTES = 4096 };

static int check_attr(struct perf_event_attr *attr, uint64_t flags, struct miss *miss)
{
	if (flags & ~(uint64_t)KNOWN_FLAGS)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "the call has flags that the kernel does not know");
	if (attr->size && (attr->size < PERF_ATTR_SIZE_VER0 || attr->size > MAX_ATTR_BYTES))
		return refuse(miss, -E2BIG, REASON_INVALID,
			      "attr.size is not the size of any perf_event_attr");
	if (attr->reserved_1 || attr->reserved_2 || attr->reserved_3 ||
	    attr->sample_type & ~KNOWN_SAMPLE_TYPES || attr->read_format >= 2 * PERF_FORMAT_LOST)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "the attr has bits set that the kernel does not know");
	if ((attr->inherit_thread && !attr->inherit) ||
	    (attr->remove_on_exec && attr->enable_on_exec) ||
	    (attr->sigtrap && !attr->remove_on_exec))
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "the attr has flags that contradict one another");
	attr->branch_sample_type = attr_branch_type(attr);
	if (!(attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
		return 0;
	if (attr->branch_sample_type >= 2 * PERF_SAMPLE_BRANCH_COUNTERS ||
	    !(attr->branch_sample_type & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL))
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "branch_sample_type names no kind of branch that the kernel knows");
	if (!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_PLM_ALL))
		attr->branch_sample_type |= (attr->exclude_user ? 0 : PERF_SAMPLE_BRANCH_USER) |
					    (attr->exclude_kernel ? 0 : PERF_SAMPLE_BRANCH_KERNEL);
	return 0;
}

static int check_permission(const struct machine *machine, const struct perf_event_attr *attr,
			    struct miss *miss)
{
	if (machine->kernel.paranoid > 2)
		return refuse(miss, -EACCES, REASON_PERMISSION,
			      "perf_event_paranoid is above 2, where Debian and Ubuntu refuse "
			      "every event");
	if (machine->kernel.paranoid > 1 &&
	    (!attr->exclude_kernel || attr->branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL))
		return refuse(miss, -EACCES, REASON_PERMISSION,
			      "it includes the kernel, which needs perf_event_paranoid at 1 or "
			      "below; :u would be allowed");
	return 0;
}

static int find_context(struct sim *sim, const struct open_call *call, struct sim_event *event,
			struct miss *miss)
{
	const struct machine *machine = sim->machine;
	struct task *task = NULL;

	if (call->flags & PERF_FLAG_PID_CGROUP)
		return refuse(miss, call->pid == -1 || call->cpu == -1 ? -EINVAL : -EOPNOTSUPP,
			      REASON_UNSUPPORTED, "pmusim does not model cgroups");
	if (call->pid != -1 && !(task = task_find(sim, call->pid)))
		return refuse(miss, -ESRCH, REASON_INVALID, "there is no such task");
	if (task && event->leader->attr.inherit != event->attr.inherit)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "a member must be inherited if, and only if, its leader is");
	if (call->cpu >= machine->hardware.nr_cpus || call->cpu < (task ? -1 : 0))
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "an event needs a task or a CPU, and the CPU must exist");
	if (call->cpu >= 0 && !task && !cpuset_has(&machine->hardware.online, call->cpu))
		return refuse(miss, -ENODEV, REASON_WRONG_CPU, "its CPU is offline");
	event->context = task ? &task->context : NULL;
	return 0;
}

static void init_links(struct sim_event *event)
{
	struct link *const links[] = { &event->members,	  &event->children,   &event->in_group,
				       &event->in_parent, &event->in_context, &event->in_queue,
				       &event->in_on,	  &event->in_sim };

	for (size_t i = 0; i < COUNT_OF(links); i++)
		link_init(links[i]);
}

static int make_room(struct sim *sim, const struct sim_event *event, const struct pmu *home)
{
	struct task *task = event->context->task;
	struct lane *lane;

	if (!task)
		return lane_get(sim, event->cpu, home, &lane);
	if (task->queues)
		return 0;
	task->queues = calloc(sim->machine->hardware.pmus.n, sizeof(*task->queues));
	for (size_t i = 0; task->queues && i < sim->machine->hardware.pmus.n; i++)
		queue_init(&task->queues[i]);
	return task->queues ? 0 : -ENOMEM;
}

static int check(struct sim *sim, const struct open_call *call, struct sim_event *event,
		 struct miss *miss)
{
	const struct machine *machine = sim->machine;
	const bool privileged = machine->limits.privileged || event->user != USER_SELF;
	const struct perf_event_attr *attr = &event->attr;

	TRY(check_attr(&event->attr, call->flags, miss));
	if (!privileged)
		TRY(check_permission(machine, attr, miss));
	if (attr->freq ? attr->sample_freq > MAX_SAMPLE_HZ : attr->sample_period >> 63)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "its sample period or frequency is too high");
	if (event->leader->state == STATE_EXITED)
		return refuse(miss, -ENODEV, REASON_INVALID, "its leader's task has exited");
	TRY(find_context(sim, call, event, miss));
	TRY(driver_init(machine, event, event->context, privileged, miss));
	TRY(validate_for_driver(event, miss));
	if (!event->context && !privileged && machine->kernel.paranoid > 0)
		return refuse(miss, -EACCES, REASON_PERMISSION,
			      "counting a whole CPU needs perf_event_paranoid at 0 or below");
	if (!event->context)
		event->context = &sim->cpus[event->cpu].context;
	TRY(validate_membership(sim, event, miss));
	event->home = event->leader != event ? event->leader->home : sim->software;
	if (event_is_hardware(event))
		event->home = event->signal.pmu;
	return make_room(sim, event, event->home);
}

static void enqueue(struct sim *sim, struct sim_event *event)
{
	struct queue *queue = queue_of(sim, event);

	if (event->leader == event)
		list_append(event->attr.pinned ? &queue->pinned : &queue->flexible,
			    &event->in_queue);
}

static void attach(struct sim *sim, struct sim_event *event)
{
	list_append(&sim->events, &event->in_sim);
	list_append(&event->context->events, &event->in_context);
	if (event->leader != event)
		list_append(&event->leader->members, &event->in_group);
	enqueue(sim, event);
	account_start(sim, event);
}

/* Linux 6.12, perf_install_in_context(): a disabled event places nothing, unless it is the first.
 */
static void place_context(struct sim *sim, struct sim_event *event)
{
	const struct link *events = &event->context->events;

	if (event_is_enabled(event) || events->next == events->prev)
		event_replace_context(sim, event);
}

/*
 * A software group moves to the PMU of its first hardware member, and to the back of the queue
 * there. The kernel installs it afresh, so each event goes back to what its attr.disabled says.
 */
static void move_group(struct sim *sim, struct sim_event *leader, const struct pmu *home)
{
	group_switch_off(sim, leader, sim->now_ns);
	event_set_state(sim, leader, STATE_OFF);
	link_remove(&leader->in_queue);
	FOR_EACH_MEMBER(member, leader) {
		member->home = home;
		event_set_state(sim, member, member->attr.disabled ? STATE_OFF : STATE_WAITING);
	}
	leader->home = home;
	enqueue(sim, leader);
	event_set_state(sim, leader, leader->attr.disabled ? STATE_OFF : STATE_WAITING);
	place_context(sim, leader);
}

int event_open(struct sim *sim, const struct open_call *call, struct sim_event *leader, int user,
	       struct sim_event **out)
{
	struct sim_event *event = calloc(1, sizeof(*event));
	struct arena scratch = { 0 };

	if (!event)
		return -ENOMEM;
	event->attr = call->attr;
	event->cpu = call->cpu;
	event->user = user;
	event->leader = leader && !(call->flags & PERF_FLAG_FD_NO_GROUP) ? leader : event;
	event->state = call->attr.disabled ? STATE_OFF : STATE_WAITING;
	event->label = sim_intern(
		sim, call->label ? call->label
				 : arena_printf(&scratch, "event %#" PRIx64, call->attr.config));
	init_links(event);
	sim->refusal = (struct miss){ .member = event->label };

	const int err = scratch.failed || sim->arena.failed
				? -ENOMEM
				: check(sim, call, event, &sim->refusal);

	arena_free(&scratch);
	if (err) {
		free(event);
		return err;
	}
	event_sync(sim, event);
	if (event->leader != event && event->leader->home != event->home)
		move_group(sim, event->leader, event->home);
	event->id = ++sim->next_id;
	attach(sim, event);
	place_context(sim, event);
	*out = event;
	return 0;
}

static int copy_event(struct sim *sim, struct sim_event *original, struct task *child,
		      struct sim_event **leader)
{
	struct sim_event *copy = calloc(1, sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	*copy = (struct sim_event){
		.attr = original->attr,
		.signal = original->signal,
		.claim = original->claim,
		.label = original->label,
		.id = ++sim->next_id,
		.cpu = original->cpu,
		.user = original->user,
		.state = original->state > STATE_OFF ? STATE_WAITING : STATE_OFF,
		.needs_leader = original->needs_leader,
		.context = &child->context,
		.home = original->home,
		.leader = *leader ? *leader : copy,
		.parent = original->parent ? original->parent : original,
	};
	copy->claim.owner = copy;
	copy->claim.counter = copy->claim.last_counter = NO_COUNTER;
	init_links(copy);
	if (make_room(sim, copy, copy->home)) {
		free(copy);
		return -ENOMEM;
	}
	list_append(&copy->parent->children, &copy->in_parent);
	attach(sim, copy);
	*leader = copy->leader;
	return 0;
}

int group_inherit(struct sim *sim, struct sim_event *original, struct task *child)
{
	struct sim_event *leader = NULL;

	TRY(copy_event(sim, original, child, &leader));
	FOR_EACH_MEMBER(member, original)
		TRY(copy_event(sim, member, child, &leader));
	return 0;
}
