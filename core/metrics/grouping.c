/*
 * perf 6.12, parse_groups(): one weak group a metric, largest first, reused by any later metric
 * that needs only its events. Metrics that are not grouped share one loose list, which goes first.
 */
#include "core/metrics/metric.h"

#include <stdlib.h>
#include <string.h>

/* The events that are opened together for one or more metrics. */
struct bundle {
	strings events;
	bool grouped, implied;
	const char *pmu;
	size_t first_item;
};

struct grouper {
	struct event_list *list;
	strings tools; /* those that any metric uses: perf adds them to every bundle */
	VEC(struct bundle) bundles;
};

static uint64_t bucket_of(const char *name, int bits)
{
	uint64_t hash = 0;

	for (; *name; name++)
		hash = hash * 31 + (uint64_t)(*name == '/' ? '@' : *name);
	return hash * UINT64_C(11400714819323198485) >> (64 - bits);
}

/* The order decides which events share a turn on the PMU, so a report's shares depend on it. */
void metric_order_events(strings *events, size_t extra)
{
	int bits = 2;

	while ((events->n + extra) * 4 / 3 > BIT(bits))
		bits++;
	for (size_t i = 1; i < events->n; i++) {
		const char *name = events->v[i];
		size_t j = i;

		for (; j > 0 && bucket_of(events->v[j - 1], bits) > bucket_of(name, bits); j--)
			events->v[j] = events->v[j - 1];
		events->v[j] = name;
	}
}

static size_t position(const strings *events, const char *name)
{
	size_t i = 0;

	while (i < events->n && strcmp(events->v[i], name) != 0)
		i++;
	return i;
}

static int add_missing(struct arena *arena, strings *to, const strings *from, bool tools)
{
	for (size_t i = 0; i < from->n; i++)
		if ((tool_lookup(from->v[i]) != TOOL_NONE) == tools &&
		    position(to, from->v[i]) == to->n)
			PUSH(arena, *to, from->v[i]);
	return 0;
}

static size_t hardware_events(const struct metric_use *use)
{
	size_t count = 0;

	for (size_t i = 0; i < use->events.n; i++)
		count += !tool_lookup(use->events.v[i]);
	return count;
}

/* Largest first; among equals, the one chosen last. */
static void sort_uses(struct metric_use *uses, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct metric_use use = uses[i];
		size_t j = i;

		for (; j > 0 && hardware_events(&uses[j - 1]) <= hardware_events(&use); j--)
			uses[j] = uses[j - 1];
		uses[j] = use;
	}
}

static bool covers(const struct bundle *bundle, const struct metric_use *use)
{
	const char *pmu = use->definition->pmu;

	for (size_t i = 0; i < use->events.n; i++)
		if (!tool_lookup(use->events.v[i]) &&
		    position(&bundle->events, use->events.v[i]) == bundle->events.n)
			return false;
	return bundle->grouped && strcmp(bundle->pmu, pmu ? pmu : "") == 0;
}

static int assign(struct grouper *g, const struct metric_use *use, bool merge, size_t *out)
{
	struct arena *arena = g->list->arena;
	size_t i = merge && !use->grouped ? 0 : 1;

	while (i && i < g->bundles.n && !(merge && covers(&g->bundles.v[i], use)))
		i++;
	if (i == g->bundles.n)
		PUSH(arena, g->bundles,
		     (struct bundle){ .grouped = use->grouped,
				      .pmu = use->definition->pmu ? use->definition->pmu : "" });
	*out = i;
	g->bundles.v[i].implied = use->implied;
	TRY(add_missing(arena, &g->bundles.v[i].events, &use->events, false));
	return add_missing(arena, merge ? &g->tools : &g->bundles.v[i].events, &use->events, true);
}

static int open_bundle(struct grouper *g, struct bundle *bundle, bool wanted, struct diag *diag)
{
	struct event_list *list = g->list;
	struct text text = { .arena = list->arena };
	const size_t first_event = list->events.n;
	strings events = { 0 };

	TRY(add_missing(list->arena, &events, &bundle->events, false));
	const size_t hardware = events.n;

	if (!hardware && !wanted)
		return 0;
	metric_order_events(&events, g->tools.n + bundle->events.n - hardware);
	TRY(add_missing(list->arena, &events, &bundle->events, true));
	TRY(add_missing(list->arena, &events, &g->tools, true));
	if (!events.n) /* a constant metric still needs a row to stand beside */
		PUSH(list->arena, events, "duration_time");
	for (size_t i = 0; i < events.n; i++)
		text_add(&text, "%s%s%s,", bundle->grouped && hardware && !i ? "{" : "",
			 events.v[i], bundle->grouped && i + 1 == hardware ? "}:W" : "");
	bundle->events = events;
	bundle->first_item = list->items.n;
	TRY(event_list_add(list, text_get(&text), NOWHERE, diag));
	for (size_t i = first_event; i < list->events.n; i++)
		list->events.v[i].implied = bundle->implied;
	return 0;
}

int metric_add_events(struct event_list *list, struct metric_use *uses, size_t count,
		      const struct metric_options *options, struct diag *diag)
{
	struct grouper g = { .list = list };
	bool any_loose = false;
	size_t *bundle_of;

	ALLOC(list->arena, bundle_of, count);
	PUSH(list->arena, g.bundles, (struct bundle){ .pmu = "" });
	sort_uses(uses, count);
	for (size_t i = 0; i < count; i++) {
		TRY(assign(&g, &uses[i], !options->no_merge, &bundle_of[i]));
		any_loose |= bundle_of[i] == 0;
	}
	for (size_t i = 0; i < g.bundles.n; i++)
		TRY(open_bundle(&g, &g.bundles.v[i], i || any_loose, diag));
	for (size_t i = 0; i < count; i++) {
		const struct bundle *bundle = &g.bundles.v[bundle_of[i]];

		for (size_t j = 0; j < uses[i].events.n; j++)
			uses[i].items[j] =
				bundle->first_item + position(&bundle->events, uses[i].events.v[j]);
	}
	return 0;
}
