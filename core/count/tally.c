#include "core/count/tally.h"

#include "core/base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const status_names[] = { "counted", "scaled", "not counted", "not supported", NULL };

struct cell_sums {
	uint128 value, raw, enabled_ns, running_ns, truth;
	double mean, squares; /* Welford's running variance */
};

static const char *unit_label(struct arena *arena, const struct machine *machine,
			      const struct target *target, enum aggregation aggregation, int level)
{
	const struct cpu *cpu = &machine->hardware.cpus[MAX(target->cpu, 0)];

	switch (aggregation) {
	case PER_CPU:
		return arena_printf(arena, "CPU%d", target->cpu);
	case PER_THREAD:
		return arena_printf(arena, "%s-%d", target->name, target->pid);
	case PER_CORE:
		return arena_printf(arena, "S%d-D%d-C%d", cpu->socket, cpu->die, cpu->core);
	case PER_CLUSTER:
		return arena_printf(arena, "S%d-D%d-CLS%d", cpu->socket, cpu->die, cpu->cluster);
	case PER_CACHE:
		return arena_printf(arena, "S%d-D%d-L%d-ID%d", cpu->socket, cpu->die, level,
				    cpu->caches[level - 1]);
	case PER_DIE:
		return arena_printf(arena, "S%d-D%d", cpu->socket, cpu->die);
	case PER_SOCKET:
		return arena_printf(arena, "S%d", cpu->socket);
	case PER_NODE:
		return arena_printf(arena, "N%d", cpu->node);
	default:
		return "";
	}
}

static int compare_labels(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

int tally_init(struct tally *tally, const struct session *session, enum aggregation aggregation,
	       int cache_level)
{
	struct arena *arena = session->list->arena;
	const size_t count = session->targets.n, events = session->list->events.n;
	struct map units = { 0 };
	const char **labels;

	*tally = (struct tally){ .aggregation = aggregation };
	ALLOC(arena, labels, count);
	ALLOC(arena, tally->unit_of, count);
	for (size_t t = 0; t < count; t++) {
		labels[t] = unit_label(arena, session->backend->machine, &session->targets.v[t],
				       aggregation, cache_level);
		if (!map_get(&units, labels[t], NULL))
			PUSH(arena, tally->units, labels[t]);
		TRY(map_put(arena, &units, labels[t], 0));
	}
	if (aggregation != PER_THREAD && tally->units.n)
		qsort(tally->units.v, tally->units.n, sizeof(*labels), compare_labels);
	for (size_t u = 0; u < tally->units.n; u++)
		TRY(map_put(arena, &units, tally->units.v[u], u));
	for (size_t t = 0; t < count; t++)
		map_get(&units, labels[t], &tally->unit_of[t]);
	ALLOC(arena, tally->cells, events * tally->units.n);
	ALLOC(arena, tally->previous, events * count);
	ALLOC(arena, tally->previous_truth, events * count);
	return arena_status(arena, 0);
}

/* A per-package event counts once a die, however many of its CPUs it is open on. */
static bool repeats_package(const struct session *session, size_t e, size_t t)
{
	const int cpu = session->targets.v[t].cpu;

	for (size_t other = t; session->list->events.v[e].per_package && cpu >= 0 && other-- > 0;)
		if (session_site(session, e, other)->wanted &&
		    machine_same_domain(session->backend->machine, SCOPE_DIE, cpu,
					session->targets.v[other].cpu))
			return true;
	return false;
}

static uint64_t since(uint64_t now, uint64_t before)
{
	return now - MIN(before, now);
}

/*
 * perf 6.12, process_counter_values(): each CPU's count is scaled by its own times, and then they
 * are summed. Below the whole machine, one CPU that never ran spoils its unit.
 */
static void add_site(struct tally *tally, const struct session *session, size_t e, size_t t,
		     bool scale)
{
	const struct event *event = &session->list->events.v[e];
	const struct site *site = session_site(session, e, t);
	const size_t index = (size_t)(site - session->sites);
	struct cell *cell = tally_cell(tally, event->first_box, tally->unit_of[t]);
	struct reading *before = &tally->previous[index];
	const struct reading delta = {
		since(site->reading.count, event->snapshot ? 0 : before->count),
		since(site->reading.enabled_ns, before->enabled_ns),
		since(site->reading.running_ns, before->running_ns),
	};

	*before = site->reading;
	cell->contributors++;
	cell->value = add_saturating(cell->value, scale ? reading_scale(&delta) : delta.count);
	cell->raw = add_saturating(cell->raw, delta.count);
	cell->enabled_ns = add_saturating(cell->enabled_ns, delta.enabled_ns);
	cell->running_ns = add_saturating(cell->running_ns, delta.running_ns);
	if (session->outcomes[e].err)
		cell->status = STATUS_NOT_SUPPORTED;
	else if (!delta.running_ns && tally->aggregation > PER_THREAD)
		cell->status = MAX(cell->status, STATUS_NOT_COUNTED);
	if (site->handle >= 0 && session->witness && session->witness->truth) {
		const uint64_t truth = session->witness->truth(session->witness, site->handle);

		cell->truth =
			add_saturating(cell->truth, since(truth, tally->previous_truth[index]));
		tally->previous_truth[index] = truth;
	}
}

static void settle(struct cell *cell)
{
	if (cell->status >= STATUS_NOT_COUNTED)
		cell->running_ns = 0;
	if (!cell->running_ns) {
		cell->status = MAX(cell->status, STATUS_NOT_COUNTED);
		cell->value = 0;
	} else {
		cell->status = cell->running_ns < cell->enabled_ns ? STATUS_SCALED : STATUS_COUNTED;
	}
}

static struct cell tool_cell(enum tool tool, const struct times *times)
{
	const uint64_t values[] = { 0, times->elapsed_ns, times->user_ns, times->system_ns };

	return (struct cell){ .value = values[tool],
			      .raw = values[tool],
			      .truth = values[tool],
			      .contributors = 1,
			      .boxes = 1,
			      .enabled_ns = times->elapsed_ns,
			      .running_ns = times->elapsed_ns };
}

void tally_update(struct tally *tally, const struct session *session, const struct times *times,
		  bool scale)
{
	const size_t events = session->list->events.n;

	memset(tally->cells, 0, events * tally->units.n * sizeof(*tally->cells));
	for (size_t e = 0; e < events; e++) {
		const struct event *event = &session->list->events.v[e];

		if (event->tool && tally->units.n)
			*tally_cell(tally, e, 0) = tool_cell(event->tool, times);
		if (session->outcomes[e].err && event->first_box != e)
			continue; /* the first box speaks for the row: some events exist on it alone
				   */
		for (size_t t = 0; t < session->targets.n; t++)
			if (session_site(session, e, t)->wanted && !repeats_package(session, e, t))
				add_site(tally, session, e, t, scale);
		for (size_t u = 0; u < tally->units.n && !event->tool; u++)
			tally_cell(tally, event->first_box, u)->boxes++;
	}
	for (size_t i = 0; i < events * tally->units.n; i++)
		settle(&tally->cells[i]);
}

int tally_add_run(struct tally *tally, const struct session *session)
{
	const size_t events = session->list->events.n, runs = ++tally->runs;

	if (!tally->sums)
		ALLOC(session->list->arena, tally->sums, events * tally->units.n);
	memset(tally->previous, 0, events * session->targets.n * sizeof(*tally->previous));
	memset(tally->previous_truth, 0,
	       events * session->targets.n * sizeof(*tally->previous_truth));
	for (size_t i = 0; i < events * tally->units.n; i++) {
		struct cell *cell = &tally->cells[i];
		struct cell_sums *sums = &tally->sums[i];
		const double value = (double)cell->value, step = value - sums->mean;

		sums->mean += step / (double)runs;
		sums->squares += step * (value - sums->mean);
		cell->value = saturate((sums->value += cell->value) / runs);
		cell->raw = saturate((sums->raw += cell->raw) / runs);
		cell->enabled_ns = saturate((sums->enabled_ns += cell->enabled_ns) / runs);
		cell->running_ns = saturate((sums->running_ns += cell->running_ns) / runs);
		cell->truth = saturate((sums->truth += cell->truth) / runs);
		if (runs > 1 && sums->mean > 0)
			cell->noise = sqrt(sums->squares / (double)(runs - 1) / (double)runs) /
				      sums->mean;
		if (cell->status == STATUS_NOT_COUNTED)
			cell->status = STATUS_COUNTED;
		settle(cell);
	}
	return 0;
}
