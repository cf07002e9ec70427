/* Putting groups on a PMU, taking them off, and rotating them. */
#include "sim/state.h"

void queue_init(struct queue *queue)
{
	link_init(&queue->pinned);
	link_init(&queue->flexible);
	link_init(&queue->pinned_on);
	link_init(&queue->flexible_on);
}

int lane_get(struct sim *sim, int cpu, const struct pmu *pmu, struct lane **out)
{
	struct lane **slot = &sim->cpus[cpu].lanes[pmu_index(sim, pmu)];

	if (!*slot) {
		struct lane *lane;

		ALLOC(&sim->arena, lane, 1);
		*lane = (struct lane){ .pmu = pmu,
				       .cpu = cpu,
				       .bank.pmu = pmu,
				       .sibling = lane,
				       .synced_ns = sim->now_ns };
		queue_init(&lane->own);
		*slot = lane;
	}
	*out = *slot;
	return 0;
}

struct lane *lane_of(const struct sim *sim, const struct sim_event *event)
{
	const int cpu = event->context->cpu;

	return cpu < 0 ? NULL : sim->cpus[cpu].lanes[pmu_index(sim, event->home)];
}

struct queue *queue_of(const struct sim *sim, const struct sim_event *event)
{
	const struct task *task = event->context->task;

	return task ? &task->queues[pmu_index(sim, event->home)]
		    : &sim->cpus[event->cpu].lanes[pmu_index(sim, event->home)]->own;
}

struct queue *lane_task_queue(const struct sim *sim, const struct lane *lane)
{
	const struct task *task = sim->cpus[lane->cpu].current;

	return task && task->queues ? &task->queues[pmu_index(sim, lane->pmu)] : NULL;
}

size_t group_claims(struct sim_event *leader, bool ever_enabled,
		    struct hw_event *out[MAX_COUNTERS + 1])
{
	size_t count = 0;

	if (leader->claim.counters)
		out[count++] = &leader->claim;
	FOR_EACH_MEMBER(member, leader)
		if (member->claim.counters && count <= MAX_COUNTERS &&
		    (member->state > STATE_OFF ||
		     (ever_enabled && member->state == STATE_EXITED && member->own.enabled_ns)))
			out[count++] = &member->claim;
	return count;
}

void event_switch_off(struct sim *sim, struct sim_event *event, uint64_t now_ns)
{
	struct lane *lane = event->lane;

	if (event->state != STATE_ON)
		return;
	account_running(sim, event, now_ns);
	event->state = STATE_WAITING;
	event->lane = NULL;
	link_remove(&event->in_on);
	bank_remove(&lane->bank, &event->claim);
	lane->hardware_on -= event_is_hardware(event);
	if (event->attr.exclusive || !lane->hardware_on)
		lane->exclusive = NULL;
}

void group_switch_off(struct sim *sim, struct sim_event *leader, uint64_t now_ns)
{
	if (leader->state != STATE_ON)
		return;
	event_switch_off(sim, leader, now_ns);
	FOR_EACH_MEMBER(member, leader)
		event_switch_off(sim, member, now_ns);
}

static void switch_on(struct lane *lane, struct sim_event *event, uint64_t now_ns)
{
	event->state = STATE_ON;
	event->lane = lane;
	event->running_stamp = now_ns;
	lane->hardware_on += event_is_hardware(event);
}

static void look_at_siblings(struct lane *lane)
{
	lane->bank.sibling_used = lane->bank.sibling_corrupting = 0;
	for (const struct lane *other = lane->sibling; other != lane; other = other->sibling) {
		for (size_t i = 0; i < other->bank.count; i++) {
			const struct hw_event *claim = other->bank.on[i];

			lane->bank.sibling_used |= claim_footprint(claim);
			lane->bank.sibling_corrupting |=
				claim->corrupts_sibling ? claim_footprint(claim) : 0;
		}
	}
}

/* A group goes on whole or not at all. `on` is the list of what its own pass has placed. */
static bool try_group(const struct sim *sim, struct lane *lane, struct sim_event *leader,
		      struct link *on, uint64_t now_ns)
{
	struct hw_event *claims[MAX_COUNTERS + 1];

	if (lane->pmu != sim->software) {
		if (lane->exclusive || (leader->attr.exclusive && !list_is_empty(on)))
			return false;
		if (bank_add(&lane->bank, claims, group_claims(leader, false, claims)))
			return false;
		if (leader->attr.exclusive)
			lane->exclusive = leader;
	}
	switch_on(lane, leader, now_ns);
	FOR_EACH_MEMBER(member, leader)
		if (member->state > STATE_OFF)
			switch_on(lane, member, now_ns);
	list_append(on, &leader->in_on);
	leader->miss.standing = false;
	return true;
}

/* A pinned group that fails, and every one after it, enters the error state. */
static void place_pinned(struct sim *sim, struct lane *lane, struct queue *queue)
{
	const struct sim_event *failed = NULL;

	if (!queue)
		return;
	look_at_siblings(lane);
	FOR_EACH_GROUP(leader, &queue->pinned) {
		if (leader->state != STATE_WAITING || !event_may_run_on(leader, lane->cpu))
			continue;
		if (failed) {
			leader->miss = (struct miss){ .reason = REASON_BLOCKED,
						      .first_in_pass = true,
						      .standing = true,
						      .pmu = lane->pmu,
						      .culprit = failed->label };
		} else if (!try_group(sim, lane, leader, &queue->pinned_on, sim->now_ns)) {
			miss_record(sim, lane, leader, true);
			failed = leader;
		}
		if (failed)
			event_set_state(sim, leader, STATE_ERROR);
	}
}

/* The first group that fails ends the pass, even if later ones would fit. */
static void place_flexible(struct sim *sim, struct lane *lane, struct queue *queue, uint64_t now_ns)
{
	if (!queue)
		return;
	look_at_siblings(lane);
	FOR_EACH_GROUP(leader, &queue->flexible) {
		if (leader->state != STATE_WAITING || !event_may_run_on(leader, lane->cpu) ||
		    try_group(sim, lane, leader, &queue->flexible_on, now_ns))
			continue;
		miss_record(sim, lane, leader, list_is_empty(&queue->flexible_on));
		if (!queue->blocker || !queue->blocker_is_stuck || leader->miss.first_in_pass) {
			queue->blocker = leader->label;
			queue->blocker_is_stuck = leader->miss.first_in_pass;
		}
		queue->must_rotate = true;
		return;
	}
}

static void clear(struct sim *sim, struct queue *queue, bool pinned, uint64_t now_ns)
{
	if (!queue)
		return;
	FOR_EACH(struct sim_event, leader, pinned ? &queue->pinned_on : &queue->flexible_on, in_on)
		group_switch_off(sim, leader, now_ns);
	if (!pinned)
		queue->must_rotate = false;
}

/* Only when the PMU is started again does a counter become an event's last one. */
static void restart(struct lane *lane)
{
	for (size_t i = 0; i < lane->bank.count; i++)
		lane->bank.on[i]->last_counter = lane->bank.on[i]->counter;
}

/* Linux 6.12, ctx_resched(): what ranks at or below the changed group comes off and goes on again.
 */
void lane_replace(struct sim *sim, struct lane *lane, bool cpu_wide, bool pinned)
{
	struct queue *task = lane_task_queue(sim, lane),
		     *own = cpu_wide || pinned ? &lane->own : NULL;
	struct queue *own_pinned = cpu_wide && pinned ? own : NULL,
		     *task_pinned = pinned ? task : NULL;

	clear(sim, task_pinned, true, sim->now_ns);
	clear(sim, task, false, sim->now_ns);
	clear(sim, own_pinned, true, sim->now_ns);
	clear(sim, own, false, sim->now_ns);
	place_pinned(sim, lane, own_pinned);
	place_pinned(sim, lane, task_pinned);
	place_flexible(sim, lane, own, sim->now_ns);
	place_flexible(sim, lane, task, sim->now_ns);
	restart(lane);
}

void event_replace_context(struct sim *sim, struct sim_event *event)
{
	struct lane *lane = lane_of(sim, event);

	if (lane && event->context->running)
		lane_replace(sim, lane, !event->context->task, event->leader->attr.pinned);
}

void lane_task_out(struct sim *sim, struct lane *lane)
{
	clear(sim, lane_task_queue(sim, lane), true, sim->now_ns);
	clear(sim, lane_task_queue(sim, lane), false, sim->now_ns);
}

/* The first group that is on goes to the back; if none is, the first in the queue does. */
static struct sim_event *next_to_rotate(const struct queue *queue, int cpu)
{
	struct sim_event *bound = NULL;

	if (!queue || !queue->must_rotate)
		return NULL;
	if (!list_is_empty(&queue->flexible_on))
		return OWNER(queue->flexible_on.next, struct sim_event, in_on);
	FOR_EACH_GROUP(leader, &queue->flexible) {
		if (leader->cpu < 0 || !leader->context->task)
			return leader;
		if (!bound && leader->cpu == cpu)
			bound = leader;
	}
	return bound;
}

static void send_to_back(struct queue *queue, struct sim_event *leader)
{
	if (!leader)
		return;
	link_remove(&leader->in_queue);
	list_append(&queue->flexible, &leader->in_queue);
}

/* With `forget`, an event that loses its turn also loses its claim to the same counter next time.
 */
bool lane_rotate(struct sim *sim, struct lane *lane, uint64_t now_ns, bool forget)
{
	const size_t count = forget ? lane->bank.count : 0;
	struct hw_event *before[MAX_COUNTERS];
	struct queue *task = lane_task_queue(sim, lane);
	struct sim_event *of_cpu = next_to_rotate(&lane->own, lane->cpu),
			 *of_task = next_to_rotate(task, lane->cpu);

	lane->own.must_rotate = false;
	if (task)
		task->must_rotate = false;
	if (!of_cpu && !of_task)
		return false;
	for (size_t i = 0; i < count; i++)
		before[i] = lane->bank.on[i];
	clear(sim, task, false, now_ns);
	if (of_cpu) {
		clear(sim, &lane->own, false, now_ns);
		send_to_back(&lane->own, of_cpu);
		place_flexible(sim, lane, &lane->own, now_ns);
	}
	send_to_back(task, of_task);
	place_flexible(sim, lane, task, now_ns);
	restart(lane);
	for (size_t i = 0; i < count; i++)
		before[i]->last_counter = before[i]->counter;
	return true;
}
