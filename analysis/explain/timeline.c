/* Watches a PMU's counters, and draws them for a terminal. */
#include "analysis/explain/timeline.h"

#include "core/base/number.h"
#include "core/base/quote.h"

#include <inttypes.h>
#include <string.h>

enum { TERMINAL_COLUMNS = 100, LABEL_COLUMNS = 13 };

struct cast {
	struct map actors, groups;
};

static int actor_of(struct arena *arena, struct timeline *t, struct cast *cast,
		    const struct occupant *occupant, size_t *out)
{
	const char *group = arena_printf(arena, "%" PRIu64, occupant->group),
		   *key = arena_printf(arena, "%s %s", group, occupant->label);
	struct actor actor = { arena_strdup(arena, occupant->label), cast->groups.n,
			       occupant->pinned };

	if (map_get(&cast->actors, key, out))
		return 0;
	if (!actor.pinned && !map_get(&cast->groups, group, &actor.group))
		TRY(map_put(arena, &cast->groups, group, actor.group));
	*out = t->actors.n;
	PUSH(arena, t->actors, actor);
	return map_put(arena, &cast->actors, key, *out);
}

int timeline_capture(struct arena *arena, struct sim *sim, const struct pmu *pmu, int cpu,
		     struct timeline *out)
{
	struct backend *backend = sim_backend(sim);
	struct occupant occupants[MAX_COUNTERS];
	struct cast cast = { 0 };
	const size_t period = MAX(sim_occupants(sim, pmu, cpu, occupants), 1);
	const uint64_t start = backend->ops->now(backend);

	*out = (struct timeline){ .title = arena_printf(arena, "%s on CPU %d of %s", pmu->name, cpu,
							backend->machine->name),
				  .interval_ns = pmu->mux_interval_ns,
				  .turns = MIN(period, MAX_TURNS),
				  .cut_short = period > MAX_TURNS };
	for (size_t i = 0; i < (size_t)pmu->counters; i++)
		PUSH(arena, out->counters, i);
	for (size_t i = 0; i < (size_t)pmu->fixed_counters; i++)
		PUSH(arena, out->counters, FIRST_FIXED_COUNTER + i);
	for (size_t i = 0; i < (size_t)pmu->topdown_metrics; i++)
		PUSH(arena, out->counters, FIRST_TOPDOWN_COUNTER + i);
	ALLOC(arena, out->cells, out->counters.n * out->turns);
	size_t used = (size_t)pmu->counters + (size_t)pmu->fixed_counters;

	for (size_t turn = 0; turn < out->turns; turn++) {
		sim_advance_to(sim, start + turn * pmu->mux_interval_ns);
		sim_occupants(sim, pmu, cpu, occupants);
		for (size_t row = 0; row < out->counters.n; row++) {
			size_t *cell = &out->cells[row * out->turns + turn];

			*cell = SIZE_MAX;
			if (!occupants[out->counters.v[row]].label)
				continue;
			TRY(actor_of(arena, out, &cast, &occupants[out->counters.v[row]], cell));
			used = MAX(used, row + 1);
		}
	}
	out->counters.n = used; /* topdown rows only where they matter */
	return arena_status(arena, 0);
}

static const char *short_name(struct arena *arena, size_t actor)
{
	return actor < 26 ? arena_printf(arena, "%c", (int)('A' + actor))
			  : arena_printf(arena, "%s%c", short_name(arena, actor / 26 - 1),
					 (int)('A' + actor % 26));
}

static void print_cell(FILE *out, const struct actor *actor, const char *text, int width,
		       bool colour)
{
	static const int backgrounds[] = { 153, 216, 157, 183, 229, 217, 159, 187 };

	if (colour && actor)
		fprintf(out, "\033[30;48;5;%dm%-*s\033[m",
			actor->pinned ? 250 : backgrounds[actor->group % COUNT_OF(backgrounds)],
			width, text);
	else
		fprintf(out, "%-*s", width, text);
}

static int widest_label(const struct timeline *t)
{
	size_t widest = 4;

	for (size_t i = 0; i < t->actors.n; i++)
		widest = MAX(widest, strlen(t->actors.v[i].label));
	return (int)widest;
}

void timeline_print(struct arena *arena, FILE *out, const struct timeline *t, bool colour)
{
	const int room = (TERMINAL_COLUMNS - LABEL_COLUMNS) / (int)t->turns - 1;
	const bool named = widest_label(t) <= room;
	const int width = named ? widest_label(t) : 2;
	const size_t turns = MIN(t->turns, (size_t)(TERMINAL_COLUMNS - LABEL_COLUMNS) / 3);
	const char *interval = format_duration(arena, t->interval_ns);

	if (t->turns == 1)
		fprintf(out, "Counters of %s, where nothing changes:\n",
			quote_line(arena, t->title));
	else
		fprintf(out, "Counters of %s, %s %zu turns of %s:\n", quote_line(arena, t->title),
			t->cut_short || turns < t->turns ? "the first" : "one period of", turns,
			interval);
	for (size_t row = 0; row < t->counters.n; row++) {
		fprintf(out, "  %-*s", LABEL_COLUMNS - 3,
			counter_name(arena, (int)t->counters.v[row]));
		for (size_t turn = 0; turn < turns; turn++) {
			const size_t cell = t->cells[row * t->turns + turn];
			const struct actor *actor = cell == SIZE_MAX ? NULL : &t->actors.v[cell];
			const char *text = actor && named ? quote_line(arena, actor->label)
							  : short_name(arena, actor ? cell : 0);

			fputc(' ', out);
			print_cell(out, actor, actor ? text : ".",
				   turn + 1 < turns || (colour && actor) ? width : 0, colour);
		}
		fputc('\n', out);
	}
	for (size_t i = 0; !named && i < t->actors.n; i++) {
		fputs("    ", out);
		print_cell(out, &t->actors.v[i], short_name(arena, i), 2, colour);
		fprintf(out, " %s%s\n", quote_line(arena, t->actors.v[i].label),
			t->actors.v[i].pinned ? " (pinned)" : "");
	}
	for (size_t i = 0; i < t->absent.n; i++)
		fprintf(out, "%s%s%s",
			i ? ", " : "  never on:  ", quote_line(arena, t->absent.v[i]),
			i + 1 == t->absent.n ? "\n" : "");
}
