/* Watches a PMU's counters. */
#include "analysis/explain/timeline.h"

#include <inttypes.h>
#include <string.h>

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

int timeline_copy(struct arena *arena, const struct timeline *from, struct timeline *out)
{
	*out = (struct timeline){ .title = arena_strdup(arena, from->title),
				  .interval_ns = from->interval_ns,
				  .turns = from->turns,
				  .cut_short = from->cut_short };
	for (size_t i = 0; i < from->counters.n; i++)
		PUSH(arena, out->counters, from->counters.v[i]);
	for (size_t i = 0; i < from->actors.n; i++) {
		PUSH(arena, out->actors, from->actors.v[i]);
		out->actors.v[i].label = arena_strdup(arena, from->actors.v[i].label);
	}
	for (size_t i = 0; i < from->absent.n; i++)
		PUSH(arena, out->absent, arena_strdup(arena, from->absent.v[i]));
	ALLOC(arena, out->cells, from->counters.n * from->turns);
	memcpy(out->cells, from->cells, from->counters.n * from->turns * sizeof(*out->cells));
	return arena_status(arena, 0);
}
