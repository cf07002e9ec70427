#include "analysis/setup/replay.h"

#include "core/base/number.h"
#include "core/events/event.h"
#include "sim/sim.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* perf prints a share to two decimals, which leaves the enabled time this uncertain. */
#define SHARE_ROUNDING 0.02

/* Counts, and the time of one CPU that they were spread over. */
struct exposure {
	double count, seconds;
};

struct replayed {
	const char *name; /* as the machine knows it; NULL if it has no rate there */
	struct place place;
	double scale;
	struct exposure interval, whole;
};

struct replay {
	struct arena *arena;
	struct catalog *catalog;
	struct map known;
	VEC(struct replayed) events;
	indices present; /* the events of the interval at hand */
	strings unknown;
	struct diag *diag;
};

/* Children go in front, so each list is built from its end. */
static int add_child(struct arena *arena, struct node *parent, struct node child, struct node **out)
{
	struct node *copy;

	ALLOC(arena, copy, 1);
	*copy = child;
	copy->place = child.place.file ? child.place : parent->place;
	copy->key_line = copy->place.line;
	copy->key_column = copy->place.column;
	copy->text = child.text ? child.text : "";
	copy->next = parent->first;
	parent->first = copy;
	if (out)
		*out = copy;
	return 0;
}

static int add_time(struct arena *arena, struct node *parent, const char *key, uint64_t ns)
{
	return add_child(arena, parent,
			 (struct node){ NODE_SCALAR, .key = key,
					.text = arena_printf(arena, "%" PRIu64 "ns", ns) },
			 NULL);
}

static int add_rate(struct replay *r, struct node *rates, const struct replayed *event,
		    struct exposure seen)
{
	const double rate = seen.count / seen.seconds / event->scale;

	return add_child(r->arena, rates,
			 (struct node){ NODE_SCALAR, .place = event->place, .key = event->name,
					.text = arena_printf(r->arena, "%.0f", rate) },
			 NULL);
}

/* perf writes an event of one box or kind of core as "NAME [PMU]". */
static const char *as_typed(struct arena *arena, const char *name)
{
	const char *pmu = strstr(name, " [");

	return pmu ? arena_printf(arena, "%.*s/%.*s/", (int)strcspn(pmu + 2, "]"), pmu + 2,
				  (int)(pmu - name), name)
		   : name;
}

static bool is_clock(const struct event *event)
{
	return event->tool || (event->attr.type == PERF_TYPE_SOFTWARE &&
			       event->attr.config <= PERF_COUNT_SW_TASK_CLOCK);
}

static bool can_count(const struct event_list *list)
{
	for (size_t e = 0; e < list->events.n; e++) {
		const struct event *event = &list->events.v[e];
		const bool generic = event->pmu && attr_is_generic(&event->attr);
		const struct table_entry *entry =
			generic ? pmu_table_entry(event->pmu, event->attr.type, event->attr.config)
				: NULL;

		if (generic ? entry && !entry->err : event->pmu != NULL)
			return true;
	}
	return false;
}

static int look_up(struct replay *r, const struct interval_row *row, struct replayed *out)
{
	struct event_list list = { .arena = r->arena, .catalog = r->catalog };
	const char *name = as_typed(r->arena, row->event);
	struct diag unused;
	const int err = event_list_add(&list, name, NOWHERE, &unused);

	*out = (struct replayed){ .place = row->place };
	if (err == -ENOMEM)
		return err;
	if (!err && is_clock(&list.events.v[0]))
		return 0;
	if (err || !can_count(&list))
		return strings_push(r->arena, &r->unknown, row->event);
	out->name = name;
	out->scale = list.events.v[0].scale;
	return 0;
}

/*
 * A rate is that of one CPU or box, and a row sums as many of those as its enabled time says. A
 * task that slept for a part of the interval is slower throughout it.
 */
static double cpus_of(const struct interval_row *row, uint64_t length_ns)
{
	const double cpus = row->share > 0 ? row->running_ns / row->share / (double)length_ns : 1;

	return fmax(1, fabs(cpus - round(cpus)) < SHARE_ROUNDING * cpus ? round(cpus) : cpus);
}

static int take_row(struct replay *r, const struct interval_row *row, uint64_t length_ns)
{
	size_t index = r->events.n;

	/* With no count, a share of 100% is a task that slept; any other says nothing of the rate.
	 */
	if (isnan(row->count) && row->share < 1)
		return 0;
	if (!map_get(&r->known, row->event, &index) || index >= r->events.n) {
		struct replayed event;

		if (index == MAX_WORKLOAD_EVENTS)
			return FAIL(r->diag, row->place,
				    "more than the limit of %d events in one workload",
				    MAX_WORKLOAD_EVENTS);
		TRY(look_up(r, row, &event));
		PUSH(r->arena, r->events, event);
		TRY(map_put(r->arena, &r->known, row->event, index));
	}
	struct replayed *event = &r->events.v[index];

	if (!event->name)
		return 0;
	if (event->interval.seconds <= 0)
		PUSH(r->arena, r->present, index);
	event->interval.count += isnan(row->count) ? 0 : row->count;
	event->interval.seconds += cpus_of(row, length_ns) * (double)length_ns / (double)NS_PER_S;
	return 0;
}

static int add_phase(struct replay *r, struct node *phases, const struct interval_row *rows,
		     size_t count, uint64_t length_ns)
{
	struct node *phase, *rates;

	TRY(add_child(r->arena, phases, (struct node){ NODE_MAP, .place = rows->place }, &phase));
	TRY(add_time(r->arena, phase, "for", length_ns));
	TRY(add_child(r->arena, phase, (struct node){ NODE_MAP, .key = "rates" }, &rates));
	for (size_t i = 0; i < count; i++)
		TRY(take_row(r, &rows[i], length_ns));
	for (; r->present.n; r->present.n--) {
		struct replayed *event = &r->events.v[r->present.v[r->present.n - 1]];

		TRY(add_rate(r, rates, event, event->interval));
		event->whole.count += event->interval.count;
		event->whole.seconds += event->interval.seconds;
		event->interval = (struct exposure){ 0 };
	}
	return 0;
}

/* Time that goes back is another run, appended to the file. */
static int add_phases(struct replay *r, struct node *workload, const interval_rows *rows)
{
	struct node *phases;
	uint64_t total_ns = 0;

	TRY(add_child(r->arena, workload, (struct node){ NODE_LIST, .key = "phases" }, &phases));
	for (size_t end = rows->n, first = end; end; end = first) {
		const uint64_t end_ns = rows->v[end - 1].end_ns;

		while (first && rows->v[first - 1].end_ns == end_ns)
			first--;
		const uint64_t before_ns = first ? rows->v[first - 1].end_ns : 0,
			       length_ns = before_ns < end_ns ? end_ns - before_ns : end_ns;

		if (length_ns)
			TRY(add_phase(r, phases, &rows->v[first], end - first, length_ns));
		total_ns = add_saturating(total_ns, length_ns);
	}
	return add_time(r->arena, workload, "duration", total_ns);
}

int replay_workload(struct arena *arena, struct catalog *catalog, const interval_rows *rows,
		    const struct node **out, strings *notes, struct diag *diag)
{
	struct replay r = { .arena = arena, .catalog = catalog, .diag = diag };
	struct node root = { .place = { rows->v[0].place.file, 0, 0 } }, *workload, *means;

	TRY(catalog_load(catalog, diag));
	TRY(add_child(arena, &root, (struct node){ .kind = NODE_MAP }, &workload));
	TRY(add_phases(&r, workload, rows));
	TRY(add_child(arena, workload, (struct node){ NODE_MAP, .key = "rates" }, &means));
	for (size_t i = r.events.n; i-- > 0;)
		if (r.events.v[i].whole.seconds > 0)
			TRY(add_rate(&r, means, &r.events.v[i], r.events.v[i].whole));
	const char *first = r.unknown.n ? r.unknown.v[0] : NULL;

	if (!means->first)
		return FAIL(diag, root.place, "it has no count of an event that %s knows%s%.200s",
			    catalog->machine->name, first ? "; it names " : "", first ? first : "");
	if (first)
		PUSH(arena, *notes,
		     arena_printf(arena, "note: %s does not know %.200s%s of %s, which is left out",
				  catalog->machine->name, first,
				  r.unknown.n > 1 ? arena_printf(arena, " and %zu more events",
								 r.unknown.n - 1)
						  : "",
				  root.place.file));
	*out = workload;
	return arena_status(arena, 0);
}
