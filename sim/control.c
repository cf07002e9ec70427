/* Enabling, disabling, resetting, reading and closing an event. */
#include "sim/state.h"

#include <stdlib.h>

static void enable(struct sim *sim, struct sim_event *event)
{
	const bool orphan = event->needs_leader && event->leader == event;

	if (event->state > STATE_OFF || event->state == STATE_EXITED || orphan)
		return;
	event_set_state(sim, event, STATE_WAITING);
	/* A member waits for its leader's next turn; a hybrid PMU is asked even on the wrong core.
	 */
	if ((event->cpu < 0 || event->cpu == event->context->cpu) &&
	    (event->leader == event || event->leader->state == STATE_ON))
		event_replace_context(sim, event);
}

static void disable(struct sim *sim, struct sim_event *event)
{
	if (event->state <= STATE_OFF)
		return;
	group_switch_off(sim, event, sim->now_ns);
	event_set_state(sim, event, STATE_OFF);
}

static void bring_up_to_date(struct sim *sim, struct sim_event *event)
{
	event_sync(sim, event);
	account_enabled(event, sim->now_ns);
	account_running(sim, event, sim->now_ns);
	account_truth(event, sim->now_ns);
}

static void control_one(struct sim *sim, struct sim_event *event, enum control op)
{
	event_sync(sim, event);
	if (op == CONTROL_ENABLE) {
		enable(sim, event);
	} else if (op == CONTROL_DISABLE) {
		disable(sim, event);
	} else {
		bring_up_to_date(sim, event);
		event->own.count = event->own.truth = 0;
		event->sampled = 0;
	}
}

void event_control(struct sim *sim, struct sim_event *event, enum control op)
{
	control_one(sim, event, op);
	FOR_EACH_COPY(child, event)
		control_one(sim, child, op);
}

struct totals event_totals(struct sim *sim, struct sim_event *event)
{
	struct totals sum = event->gone;

	bring_up_to_date(sim, event);
	totals_add(&sum, &event->own);
	FOR_EACH_COPY(child, event) {
		bring_up_to_date(sim, child);
		totals_add(&sum, &child->own);
	}
	return sum;
}

static uint64_t *put_times(uint64_t *out, uint64_t format, const struct totals *totals)
{
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		*out++ = totals->enabled_ns;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		*out++ = totals->running_ns;
	return out;
}

static uint64_t *put_ids(uint64_t *out, uint64_t format, const struct sim_event *event)
{
	if (format & PERF_FORMAT_ID)
		*out++ = event->id;
	if (format & PERF_FORMAT_LOST)
		*out++ = 0;
	return out;
}

int totals_encode(const struct totals *totals, const struct sim_event *event, uint64_t format,
		  uint64_t *words, size_t size)
{
	if (size < readout_size(format, 1))
		return -ENOSPC;
	words[0] = totals_count(totals);
	put_ids(put_times(words + 1, format, totals), format, event);
	return (int)readout_size(format, 1);
}

int event_read(struct sim *sim, struct sim_event *event, uint64_t *words, size_t size)
{
	const uint64_t format = event->attr.read_format;
	struct sim_event *leader = event->leader;
	size_t members = 1;

	if (event->state == STATE_ERROR)
		return 0;
	struct totals totals = event_totals(sim, format & PERF_FORMAT_GROUP ? leader : event);

	if (!(format & PERF_FORMAT_GROUP))
		return totals_encode(&totals, event, format, words, size);
	FOR_EACH_MEMBER(member, leader)
		members++;
	if (size < readout_size(format, members))
		return -ENOSPC;
	words[0] = members;
	words = put_times(words + 1, format, &totals);
	*words = totals_count(&totals);
	words = put_ids(words + 1, format, leader);
	FOR_EACH_MEMBER(member, leader) {
		totals = event_totals(sim, member);
		*words = totals_count(&totals);
		words = put_ids(words + 1, format, member);
	}
	return (int)readout_size(format, members);
}

/* Each member goes to the back of the old group's queue; one that is on stays on. */
static void promote(struct sim *sim, struct sim_event *member)
{
	struct queue *queue = queue_of(sim, member);

	link_remove(&member->in_group);
	if (member->needs_leader) {
		event_switch_off(sim, member, sim->now_ns);
		event_set_state(sim, member, MIN(member->state, STATE_ERROR));
	}
	member->leader = member;
	list_append(&queue->flexible, &member->in_queue);
	if (member->state == STATE_ON)
		list_append(&queue->flexible_on, &member->in_on);
}

void event_detach(struct sim *sim, struct sim_event *event)
{
	event_sync(sim, event);
	event_switch_off(sim, event, sim->now_ns);
	event_set_state(sim, event, STATE_EXITED);
	FOR_EACH_MEMBER(member, event)
		promote(sim, member);
	link_remove(&event->in_group);
	link_remove(&event->in_queue);
	event->leader = event;
}

void event_destroy(struct sim *sim, struct sim_event *event)
{
	struct task *task = event->context->task;

	FOR_EACH_COPY(child, event)
		event_destroy(sim, child);
	event_detach(sim, event);
	if (event->parent) {
		totals_add(&event->parent->gone, &event->own);
		event->parent->strayed |= event->strayed;
		if (!event->parent->miss.reason)
			event->parent->miss = event->miss;
	}
	link_remove(&event->in_parent);
	link_remove(&event->in_context);
	link_remove(&event->in_sim);
	free(event);
	if (task)
		task_release_if_done(task);
}
