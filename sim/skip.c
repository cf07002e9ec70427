/*
 * Brings a lane up to the present. Between changes rotation is periodic, so it steps until the
 * state repeats, and then adds whole periods at once. Where that fails it just keeps stepping.
 */
#include "sim/state.h"

#include <string.h>

/* Below this many ticks, a search costs more than it can save. */
enum { FEW_TICKS = 16 };

typedef VEC(uint64_t) fingerprint;

/* A stretch on the PMU of an event whose rate has phases. */
struct span {
	struct sim_event *event;
	uint64_t from_ns, length_ns;
};

struct search {
	struct arena arena;
	struct sim *sim;
	struct lane *lane;
	fingerprint saved, current;
	VEC(struct sim_event *) events;
	VEC(struct span) spans;
	uint64_t saved_ns, saved_heads;
	uint64_t ticks,
		patience; /* since the state was saved, and how many to wait for its heads */
	uint64_t returns, returns_allowed; /* of the heads without the whole state */
};

static int add_span(struct search *search, struct span span)
{
	PUSH(&search->arena, search->spans, span);
	return 0;
}

void search_note_span(struct search *search, struct sim_event *event, uint64_t from_ns,
		      uint64_t to_ns)
{
	add_span(search, (struct span){ event, from_ns, to_ns - from_ns });
}

#define FOR_EACH_SIBLING(item, first) \
	for (struct lane *item = (first); (item); \
	     (item) = (item)->sibling == (first) ? NULL : (item)->sibling)

static uint64_t head_of(const struct queue *queue, int cpu)
{
	if (queue)
		FOR_EACH_GROUP(leader, &queue->flexible)
			if (leader->state > STATE_OFF && event_may_run_on(leader, cpu))
				return leader->id;
	return 0;
}

/* Cheap, and equal whenever the whole state is. */
static uint64_t heads(const struct search *s)
{
	uint64_t hash = 0;

	FOR_EACH_SIBLING(lane, s->lane)
		hash = hash_mix(hash_mix(hash ^ head_of(&lane->own, lane->cpu)) ^
				head_of(lane_task_queue(s->sim, lane), lane->cpu));
	return hash;
}

static int print_event(struct search *s, struct sim_event *event)
{
	const struct hw_event *claim = &event->claim;

	PUSH(&s->arena, s->events, event);
	PUSH(&s->arena, s->current,
	     event->id << 28 | (uint64_t)event->state << 24 |
		     (uint64_t)(uint8_t)claim->counter << 16 |
		     (uint64_t)(uint8_t)claim->last_counter << 8 | (uint8_t)claim->register_index);
	return 0;
}

/*
 * Disabled groups drift to the front of the queue, and all of it is state: their place decides
 * what happens when they are enabled.
 */
static int print_queue(struct search *s, const struct queue *queue)
{
	if (!queue)
		return 0;
	const struct link *const lists[] = { &queue->pinned, &queue->flexible };

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		FOR_EACH_GROUP(leader, lists[i]) {
			TRY(print_event(s, leader));
			FOR_EACH_MEMBER(member, leader)
				TRY(print_event(s, member));
		}
	}
	FOR_EACH(struct sim_event, leader, &queue->flexible_on, in_on)
		PUSH(&s->arena, s->current, leader->id);
	PUSH(&s->arena, s->current, queue->must_rotate);
	return 0;
}

/* Everything that decides future rotations; it also lists the events. */
static int take_fingerprint(struct search *s)
{
	s->current.n = s->events.n = 0;
	FOR_EACH_SIBLING(lane, s->lane) {
		TRY(print_queue(s, &lane->own));
		TRY(print_queue(s, lane_task_queue(s->sim, lane)));
		for (size_t i = 0; i < lane->bank.count; i++)
			PUSH(&s->arena, s->current, lane->bank.on[i]->owner->id);
		PUSH(&s->arena, s->current, lane->exclusive != NULL);
	}
	return 0;
}

static void save_state(struct search *s, uint64_t now_ns)
{
	const fingerprint spare = s->saved;

	for (size_t i = 0; i < s->events.n; i++) {
		account_running(s->sim, s->events.v[i], now_ns);
		s->events.v[i]->running_mark = s->events.v[i]->own.running_ns;
	}
	s->saved = s->current;
	s->current = spare;
	s->saved_ns = now_ns;
	s->saved_heads = heads(s);
	s->spans.n = s->ticks = s->returns = 0;
	s->returns_allowed = MAX(2 * s->returns_allowed, 1);
	s->patience = MAX(2 * s->patience, s->events.n * s->events.n + FEW_TICKS);
}

/* Returns the time after the last whole period that fits before the present. */
static uint64_t jump(struct search *s, uint64_t now_ns)
{
	const uint64_t period = now_ns - s->saved_ns, periods = (s->sim->now_ns - now_ns) / period;

	for (size_t i = 0; i < s->events.n; i++)
		account_running(s->sim, s->events.v[i], now_ns);
	if (s->arena.failed)
		return now_ns;
	for (size_t i = 0; i < s->events.n; i++) {
		struct sim_event *event = s->events.v[i];
		const uint64_t gain = (event->own.running_ns - event->running_mark) * periods;

		event->own.running_ns += gain;
		event->running_stamp += periods * period;
		if (!event->rate.track)
			event->own.count += rate_integrate(&event->rate, 0, gain);
	}
	for (size_t i = 0; i < s->spans.n; i++) {
		const struct span *span = &s->spans.v[i];

		span->event->own.count +=
			rate_integrate_repeated(&span->event->rate, span->from_ns + period,
						span->length_ns, period, periods);
	}
	return now_ns + periods * period;
}

/* Brent's cycle search, run on the ticks where the queues have their saved heads again. */
static uint64_t observe(struct search *s, uint64_t now_ns)
{
	const bool back = s->saved.n && heads(s) == s->saved_heads,
		   overdue = ++s->ticks > s->patience;

	if (!back && !overdue)
		return now_ns;
	if (take_fingerprint(s)) {
		s->sim->search = NULL;
	} else if (back && s->current.n == s->saved.n &&
		   memcmp(s->current.v, s->saved.v, s->saved.n * sizeof(uint64_t)) == 0) {
		now_ns = jump(s, now_ns);
		s->sim->search = NULL;
	} else if (overdue || ++s->returns >= s->returns_allowed) {
		save_state(s, now_ns);
	}
	return now_ns;
}

static void survey_queue(struct mask_survey *survey, const struct pmu *pmu,
			 const struct queue *queue)
{
	for (int pinned = 0; queue && pinned < 2; pinned++) {
		FOR_EACH_GROUP(leader, pinned ? &queue->pinned : &queue->flexible) {
			mask_survey_add(survey, pmu, &leader->claim);
			FOR_EACH_MEMBER(member, leader)
				mask_survey_add(survey, pmu, &member->claim);
		}
	}
}

/*
 * The counters that waiting events last had form a shift register with feedback, whose period can
 * be astronomical. So they are forgotten wherever they cannot change who runs, in stepping too.
 */
static bool may_forget_counters(const struct sim *sim, struct lane *first)
{
	struct mask_survey survey = { 0 };
	bool rotating = false;

	FOR_EACH_SIBLING(lane, first)
		rotating |= lane->own.must_rotate ||
			    (lane_task_queue(sim, lane) && lane_task_queue(sim, lane)->must_rotate);
	if (!rotating)
		return false;
	FOR_EACH_SIBLING(lane, first) {
		survey_queue(&survey, lane->pmu, &lane->own);
		survey_queue(&survey, lane->pmu, lane_task_queue(sim, lane));
	}
	return !mask_survey_history_matters(&survey, first->pmu);
}

/* The kernel's timers stay on multiples of the interval, so every CPU rotates at the same moments.
 */
void lane_sync(struct sim *sim, struct lane *lane)
{
	const uint64_t interval = lane->pmu->mux_interval_ns;
	uint64_t tick = (lane->synced_ns / interval + 1) * interval;

	if (tick > sim->now_ns)
		return;
	while (lane->sibling->cpu > lane->cpu)
		lane = lane->sibling;
	const bool forget = may_forget_counters(sim, lane);
	struct search search = { .sim = sim, .lane = lane->sibling };

	if (!sim->stepping && (sim->now_ns - tick) / interval >= FEW_TICKS)
		sim->search = &search;
	for (bool rotated = true; rotated && tick <= sim->now_ns; tick += interval) {
		rotated = false;
		FOR_EACH_SIBLING(each, search.lane)
			rotated |= lane_rotate(sim, each, tick, forget);
		if (rotated && sim->search)
			tick = observe(&search, tick);
	}
	sim->search = NULL;
	arena_free(&search.arena);
	FOR_EACH_SIBLING(each, lane)
		each->synced_ns = sim->now_ns;
}

void event_sync(struct sim *sim, const struct sim_event *event)
{
	struct lane *lane = lane_of(sim, event);

	if (lane) {
		lane_sync(sim, lane);
		lane->generation++;
	}
}

void cpu_sync(struct sim *sim, int cpu)
{
	for (size_t i = 0; i < sim->machine->hardware.pmus.n; i++) {
		struct lane *lane = sim->cpus[cpu].lanes[i];

		if (lane) {
			lane_sync(sim, lane);
			lane->generation++;
		}
	}
}
