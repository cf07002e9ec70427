/* Times and counts. Counts are kept exactly, as rate times nanoseconds, and rounded when read. */
#include "sim/state.h"

static uint64_t context_time(const struct context *context, uint64_t now_ns)
{
	if (!context->task)
		return now_ns;
	return context->clock_ns + (context->running ? now_ns - context->since_ns : 0);
}

void account_enabled(struct sim_event *event, uint64_t now_ns)
{
	const uint64_t time = context_time(event->context, now_ns);

	if (event_is_enabled(event))
		event->own.enabled_ns += time - event->enabled_stamp;
	event->enabled_stamp = time;
}

void account_running(struct sim *sim, struct sim_event *event, uint64_t now_ns)
{
	const uint64_t length = now_ns - event->running_stamp;

	if (event->state == STATE_ON && length) {
		event->own.running_ns += length;
		event->own.count += rate_integrate(&event->rate, event->running_stamp, length);
		if (sim->search && event->rate.track)
			search_note_span(sim->search, event, event->running_stamp, now_ns);
	}
	event->running_stamp = now_ns;
}

void account_truth(struct sim_event *event, uint64_t now_ns)
{
	if (event_is_enabled(event) && event->context->running && now_ns > event->truth_stamp) {
		const int cpu = event->context->cpu;

		/* A task's event that names a CPU is not meant to see the others. */
		if (event->cpu < 0 || event->cpu == cpu)
			event->own.truth += rate_integrate(&event->rate, event->truth_stamp,
							   now_ns - event->truth_stamp);
		event->strayed |= !event_may_run_on(event, cpu);
	}
	event->truth_stamp = now_ns;
}

void account_rebind(struct sim *sim, struct sim_event *event)
{
	const int cpu = event->context->cpu;
	const struct task *task =
		event->context->task || cpu < 0 ? event->context->task : sim->cpus[cpu].current;

	account_running(sim, event, sim->now_ns);
	account_truth(event, sim->now_ns);
	event->rate = rate_find(&sim->workloads, sim->machine, &event->signal, &event->attr,
				task ? task->name : NULL, cpu);
}

void account_start(struct sim *sim, struct sim_event *event)
{
	event->enabled_stamp = context_time(event->context, sim->now_ns);
	event->running_stamp = event->truth_stamp = sim->now_ns;
	account_rebind(sim, event);
}

/*
 * For the states off the PMU. Linux 6.12, perf_event_set_state(): members' times are brought up
 * to date only when their leader crosses between enabled and not. So when a disabled leader is
 * closed, its enabled members gain the time that they waited for it.
 */
void event_set_state(struct sim *sim, struct sim_event *event, enum state state)
{
	account_enabled(event, sim->now_ns);
	account_truth(event, sim->now_ns);
	FOR_EACH_MEMBER(member, event) {
		if ((event->state > STATE_OFF) != (state > STATE_OFF))
			account_enabled(member, sim->now_ns);
		account_truth(member, sim->now_ns);
	}
	event->state = state;
}

void totals_add(struct totals *sum, const struct totals *part)
{
	sum->count += part->count;
	sum->truth += part->truth;
	sum->enabled_ns += part->enabled_ns;
	sum->running_ns += part->running_ns;
}
