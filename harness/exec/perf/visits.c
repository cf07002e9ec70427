#include "harness/exec/perf/visits.h"

#include "analysis/setup/boot.h"
#include "core/base/number.h"

#include <string.h>

static int parse_time(struct arena *arena, const char *text, size_t from, size_t end,
		      uint64_t *out_ns, struct place start, struct diag *diag)
{
	strings words = { 0 };

	TRY(strings_split(arena, &words, arena_strndup(arena, text + from, end - from), ""));
	if (words.n != 1 || !parse_duration(words.v[0], 0, out_ns))
		return FAIL(diag, place_within(start, text, from), "this must be " DURATION_FORM);
	return 0;
}

static int try_events(struct catalog *catalog, const struct node *events, struct diag *diag)
{
	struct sim *sim;

	TRY(sim_new(&sim, catalog->machine));
	const int rival = rival_add(sim, catalog, events, diag);

	sim_free(sim);
	return MIN(rival, 0);
}

int visits_add(struct visits *visits, const char *text, struct diag *diag)
{
	const struct place start = { "--rival-at", 1, 1 };
	const size_t end = strcspn(text, "=");
	const char *dots = memmem(text, end, "..", 2);
	const size_t middle = dots ? (size_t)(dots - text) : end;
	struct visit visit = { text, .until_ns = NO_DEADLINE };

	if (!text[end])
		return FAIL(diag, start,
			    "this must be FROM[..UNTIL]=EVENTS, such as 1s..2s=cycles:D");
	TRY(parse_time(visits->arena, text, 0, middle, &visit.from_ns, start, diag));
	if (dots && middle + 2 < end)
		TRY(parse_time(visits->arena, text, middle + 2, end, &visit.until_ns, start, diag));
	if (visit.until_ns <= visit.from_ns)
		return FAIL(diag, place_within(start, text, middle + 2),
			    "the rival must go later than it comes");
	visit.events = (struct node){ .kind = NODE_SCALAR,
				      .text = text + end + 1,
				      .place = place_within(start, text, end + 1) };
	TRY(try_events(visits->catalog, &visit.events, diag));
	PUSH(visits->arena, visits->all, visit);
	return 0;
}

static uint64_t next_change(const struct visit *visit)
{
	return visit->stage == VISIT_AHEAD ? visit->from_ns
	       : visit->stage == VISIT_ON  ? visit->until_ns
					   : NO_DEADLINE;
}

static void change(struct visits *visits, struct sim *sim, struct visit *visit)
{
	struct diag diag = { 0 };

	if (visit->stage == VISIT_ON) {
		sim_rival_remove(sim, visit->rival);
		visit->stage = VISIT_OVER;
		return;
	}
	visit->rival = rival_add(sim, visits->catalog, &visit->events, &diag);
	visit->stage = visit->rival < 0 ? VISIT_OVER : VISIT_ON;
	if (visit->rival < 0)
		visit->failure = arena_strdup(visits->arena, diag_text(&diag, visit->rival));
}

void visits_advance(struct visits *visits, struct sim *sim, uint64_t until_ns)
{
	for (;;) {
		struct visit *first = NULL;

		for (struct visit *visit = visits->all.v;
		     visit && visit < visits->all.v + visits->all.n; visit++)
			if (next_change(visit) < (first ? next_change(first) : until_ns))
				first = visit;
		if (!first)
			break;
		sim_advance_to(sim, next_change(first));
		change(visits, sim, first);
	}
	sim_advance_to(sim, until_ns);
}
