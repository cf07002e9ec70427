#include "sim/state.h"

static struct sim_event *event_behind(const struct sim *sim, int handle)
{
	const struct handle *slot = sim_handle(sim, handle);

	if (!slot)
		return NULL;
	return slot->event ? slot->event : bperf_event(sim, slot->follower);
}

static struct totals totals_of(struct sim *sim, int handle)
{
	const struct handle *slot = sim_handle(sim, handle);

	if (!slot)
		return (struct totals){ 0 };
	return slot->event ? event_totals(sim, slot->event) : bperf_read(sim, slot->follower);
}

struct reading sim_reading(struct sim *sim, int handle)
{
	const struct totals totals = totals_of(sim, handle);

	return (struct reading){ totals_count(&totals), totals.enabled_ns, totals.running_ns };
}

uint64_t sim_truth(struct sim *sim, int handle)
{
	return totals_count(&(struct totals){ .count = totals_of(sim, handle).truth });
}

int sim_counter(struct sim *sim, int handle)
{
	const struct sim_event *event = event_behind(sim, handle);

	if (event)
		event_sync(sim, event);
	return event ? event->claim.counter : NO_COUNTER;
}

bool sim_is_enabled(const struct sim *sim, int handle)
{
	const struct sim_event *event = event_behind(sim, handle);

	return event && event_is_enabled(event);
}

struct cause sim_refusal(const struct sim *sim, struct arena *arena)
{
	return (struct cause){ FATE_REFUSED, sim->refusal.reason, 0,
			       sim->refusal.reason
				       ? miss_text(arena, &sim->refusal, FATE_REFUSED, false)
				       : "" };
}

/* A group that was on only while its members were being enabled has, to its user, never run. */
static bool ran_only_during_setup(const struct sim *sim, const struct sim_event *leader,
				  uint64_t running_ns)
{
	uint64_t calls = 2;

	FOR_EACH_MEMBER(member, leader)
		calls += 2;
	return leader->miss.standing && leader->miss.first_in_pass &&
	       running_ns <= calls * sim->machine->limits.call_cost_ns;
}

static struct miss noted(enum reason reason, const char *note)
{
	return (struct miss){ .reason = reason, .note = note };
}

static struct miss without_record(struct sim *sim, struct sim_event *event, struct arena *arena)
{
	const struct queue *queue = queue_of(sim, event);

	if (event->strayed && event->cpu >= 0)
		return noted(REASON_WRONG_CPU,
			     arena_printf(arena,
					  "it counts only on CPU %d, and its task ran elsewhere",
					  event->cpu));
	if (event->strayed)
		return noted(REASON_WRONG_CPU,
			     arena_printf(arena,
					  "it is on the %s PMU (CPUs %s), and its task ran on the "
					  "other kind of core",
					  event->home->name,
					  cpuset_format(arena, &event->home->cpus)));
	if (queue->blocker && !event->leader->attr.pinned)
		return (struct miss){ .reason = REASON_BLOCKED, .culprit = queue->blocker };
	return noted(REASON_UNPLACED, "it was enabled while its group was off the PMU, and nothing "
				      "placed the group again");
}

static struct miss why_never(struct sim *sim, struct sim_event *event, const struct totals *totals,
			     struct arena *arena)
{
	struct sim_event *leader = event->leader;
	struct lane *lane = lane_of(sim, event);
	struct miss miss = leader->miss;

	if (event->needs_leader && leader == event)
		return noted(REASON_NEEDS_LEADER,
			     "its `slots` leader was closed, which puts a topdown metric event in "
			     "the error state for good");
	if (!totals->enabled_ns && leader->state != STATE_ERROR)
		return event_is_enabled(event)
			       ? noted(REASON_SHORT_RUN,
				       "no time has passed on a CPU since it was enabled")
			       : noted(REASON_DISABLED, "it and its leader were never both enabled "
							"while there was anything to count");
	if (miss.first_in_pass)
		return miss;
	if (!miss.reason && event->strayed)
		return without_record(sim, event, arena);
	if (lane && miss_if_stuck(sim, lane, leader, &miss))
		return miss;
	if (!miss.reason && without_record(sim, event, arena).reason == REASON_UNPLACED)
		return without_record(sim, event, arena);
	return noted(REASON_SHORT_RUN,
		     arena_printf(arena,
				  "its turn never came: it was enabled for %s, and the queue moves "
				  "one group every %s",
				  format_duration(arena, totals->enabled_ns),
				  format_duration(arena, event->home->mux_interval_ns)));
}

static struct miss why_shared(struct sim *sim, struct sim_event *event, struct arena *arena)
{
	struct lane *lane = lane_of(sim, event);
	struct miss miss = event->leader->miss;

	if (!miss.reason)
		return without_record(sim, event, arena);
	if (lane && !miss.first_in_pass &&
	    (miss.reason == REASON_TOO_MANY || miss.reason == REASON_CONSTRAINT))
		miss_blame_for_sharing(sim, lane, event->leader, &miss);
	return miss;
}

struct cause sim_cause(struct sim *sim, int handle, struct arena *arena)
{
	struct sim_event *event = event_behind(sim, handle);
	const struct totals totals = totals_of(sim, handle);
	struct cause cause = { FATE_COUNTED, REASON_NONE, 1, "" };

	if (!event)
		return (struct cause){ FATE_REFUSED, REASON_INVALID, 0, "it is not open." };
	const bool in_error = event->leader->state == STATE_ERROR;

	if (!totals.running_ns || event->state == STATE_ERROR ||
	    (totals.running_ns < totals.enabled_ns &&
	     ran_only_during_setup(sim, event->leader, totals.running_ns)))
		cause.fate = FATE_NEVER;
	else if (totals.running_ns < totals.enabled_ns)
		cause.fate = FATE_MULTIPLEXED;
	else
		return cause;
	const struct miss miss = cause.fate == FATE_NEVER ? why_never(sim, event, &totals, arena)
							  : why_shared(sim, event, arena);

	cause.reason = miss.reason;
	cause.share = totals.enabled_ns && event->state != STATE_ERROR
			      ? (double)totals.running_ns / (double)totals.enabled_ns
			      : 0;
	cause.text = miss_text(arena, &miss, cause.fate, in_error && event->leader->attr.pinned);
	return cause;
}

static size_t waiting_groups(const struct queue *queue)
{
	size_t count = 0;

	if (queue && queue->must_rotate)
		FOR_EACH_GROUP(leader, &queue->flexible)
			count += leader->state > STATE_OFF;
	return count;
}

size_t sim_occupants(struct sim *sim, const struct pmu *pmu, int cpu,
		     struct occupant out[MAX_COUNTERS])
{
	struct lane *lane = sim->cpus[cpu].lanes[pmu_index(sim, pmu)];

	for (size_t i = 0; i < MAX_COUNTERS; i++)
		out[i] = (struct occupant){ 0 };
	if (!lane)
		return 0;
	lane_sync(sim, lane);
	for (size_t i = 0; i < lane->bank.count; i++) {
		const struct sim_event *event = lane->bank.on[i]->owner;

		for (uint64_t rest = claim_footprint(&event->claim); rest; rest &= rest - 1)
			out[__builtin_ctzll(rest)] =
				(struct occupant){ event->label, event->leader->id,
						   event->leader->attr.pinned };
	}
	return MAX(waiting_groups(&lane->own), waiting_groups(lane_task_queue(sim, lane)));
}
