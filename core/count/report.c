/* Chooses and orders the rows, and computes the metrics. */
#include "core/count/report.h"

#include "core/base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct builder {
	struct arena *arena;
	struct report *report;
	const struct event_list *list;
	size_t *partners;
	indices *events_of; /* for each item, its events that have a cell */
	indices *metrics_at; /* for each event, the metrics printed beside it */
};

/* Of an item that is on both kinds of core, the metric's own; else the first. */
static size_t event_for(const struct builder *b, const struct metric_use *use, size_t position,
			size_t unit)
{
	const indices *events = &b->events_of[use->items[position]];

	for (size_t i = 0; events->n > 1 && i < events->n; i++) {
		const struct event *event = &b->list->events.v[events->v[i]];

		if (!pmu_is_core(event->pmu))
			break;
		if (use->definition->pmu
			    ? pmu_matches(event->pmu, use->definition->pmu)
			    : tally_cell(b->report->tally, events->v[i], unit)->status <=
				      STATUS_SCALED)
			return events->v[i];
	}
	return events->v[0];
}

static double input_value(const struct builder *b, const struct metric_use *use, size_t op,
			  size_t unit, bool truth)
{
	const indices *boxes = &b->events_of[use->items[use->op_events[op]]];
	const size_t chosen = event_for(b, use, use->op_events[op], unit);
	const struct event *event = &b->list->events.v[chosen];
	const bool sources = use->program.ops.v[op].kind == OP_SOURCE_COUNT;
	const bool unmerged = event->pmu && pmu_needs_cpu(event->pmu);
	double sum = 0;
	int found = 0;

	for (size_t i = 0; i < (unmerged ? boxes->n : 1); i++) {
		const struct cell *cell = tally_cell(
			b->report->tally, unmerged ? boxes->v[i] : chosen, event->tool ? 0 : unit);

		if (!cell->contributors)
			continue;
		if (cell->status == STATUS_NOT_SUPPORTED ||
		    (cell->status == STATUS_NOT_COUNTED && !truth))
			return NAN;
		sum += (double)(truth ? cell->truth : cell->value);
		found += cell->boxes;
	}
	if (!found)
		return NAN;
	return sources ? found : sum * (event->tool ? 1.0 / (double)NS_PER_S : event->scale);
}

static double evaluate(const struct builder *b, struct metric_use *use, size_t unit, bool truth)
{
	for (size_t i = 0; i < use->program.ops.n; i++)
		if (use->program.ops.v[i].live && use->program.ops.v[i].event)
			use->program.ops.v[i].value = input_value(b, use, i, unit, truth);
	expr_evaluate(&use->program);
	return use->program.ops.v[use->value_op].value * use->scale;
}

static int add_metric(struct builder *b, struct metric_use *use, struct row *row)
{
	struct figure figure = {
		.label = use->unit ? arena_printf(b->arena, "%s  %s", use->unit, use->name)
				   : use->name,
		.metric = use->name,
		.decimals = use->unit ? 1 : 2,
		.truth = b->report->request->accuracy ? evaluate(b, use, row->unit, true) : NAN,
	};

	figure.value = evaluate(b, use, row->unit, false);
	if (use->threshold_op != SIZE_MAX && !isnan(use->program.ops.v[use->threshold_op].value))
		figure.verdict = use->program.ops.v[use->threshold_op].value != 0 ? VERDICT_BAD
										  : VERDICT_GOOD;
	PUSH(b->arena, row->figures, figure);
	return 0;
}

/* perf prints a metric beside the first of its events. */
static int index_events(struct builder *b)
{
	const metric_uses *uses = &b->report->selection->metrics;

	ALLOC(b->arena, b->events_of, b->list->items.n);
	ALLOC(b->arena, b->metrics_at, b->list->events.n);
	for (size_t e = 0; e < b->list->events.n; e++)
		if (b->list->events.v[e].first_box == e)
			PUSH(b->arena, b->events_of[b->list->events.v[e].item], e);
	for (size_t m = uses->n; m-- > 0;) {
		size_t anchor = b->list->events.n - 1;

		for (size_t i = 0; i < uses->v[m].events.n; i++) {
			const size_t event = event_for(b, &uses->v[m], i, 0);

			anchor = MIN(anchor, event);
		}
		PUSH(b->arena, b->metrics_at[anchor], m);
	}
	return 0;
}

static int add_row(struct builder *b, size_t e, size_t unit)
{
	struct report *report = b->report;
	struct row row = { &b->list->events.v[e], unit,
			   .cell = tally_cell(report->tally, e, unit) };
	const bool idle_thread = report->tally->aggregation == PER_THREAD &&
				 report->selection->cpu_wide && !row.cell->value &&
				 row.cell->status != STATUS_NOT_SUPPORTED;

	if (!row.cell->contributors || idle_thread)
		return 0;
	if (row.event->implied && (!b->metrics_at[e].n || row.cell->status > STATUS_SCALED))
		return 0;
	if (!row.event->implied && row.cell->status <= STATUS_SCALED)
		TRY(ratios_add(b->arena, report, b->partners, &row));
	for (size_t i = 0; i < b->metrics_at[e].n; i++)
		TRY(add_metric(b, &report->selection->metrics.v[b->metrics_at[e].v[i]], &row));
	PUSH(b->arena, report->rows, row);
	return 0;
}

static int busiest_first(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	if (x->cell->value != y->cell->value)
		return x->cell->value > y->cell->value ? -1 : 1;
	return x->unit < y->unit ? -1 : 1;
}

int report_build(struct arena *arena, struct report *report)
{
	struct builder b = { .arena = arena, .report = report, .list = &report->selection->list };
	const size_t units = report->tally->units.n, events = b.list->events.n;

	memset(&report->rows, 0, sizeof(report->rows));
	TRY(index_events(&b));
	TRY(ratios_find_partners(arena, report->session, &b.partners));
	if (report->tally->aggregation > PER_THREAD || report->request->metric_only) {
		for (size_t i = 0; i < units * events; i++)
			TRY(add_row(&b, i % events, i / events));
		return arena_status(arena, 0);
	}
	for (size_t e = 0; e < events; e++) {
		const size_t first = report->rows.n;

		for (size_t unit = 0; unit < units; unit++)
			TRY(add_row(&b, e, unit));
		if (report->tally->aggregation == PER_THREAD && report->rows.n > first)
			qsort(report->rows.v + first, report->rows.n - first, sizeof(struct row),
			      busiest_first);
	}
	return arena_status(arena, 0);
}

bool report_suspects_watchdog(const struct report *report)
{
	const struct machine *machine = report->session->backend->machine;

	for (size_t i = 0; machine->kernel.nmi_watchdog && i < report->rows.n; i++) {
		const struct row *row = &report->rows.v[i];

		/* A task that stayed on the other kind of core looks the same. */
		if (row->cell->status == STATUS_NOT_COUNTED && row->cell->enabled_ns &&
		    row->event->pmu && row->event->pmu->driver == DRIVER_X86 &&
		    (report->selection->cpu_wide || !machine_is_hybrid(machine)))
			return true;
	}
	return false;
}
