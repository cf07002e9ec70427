/* Walks a report through an output format. */
#include "cli/print/printer.h"
#include "core/base/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *const unit_names[] = { "",	    "cpu", "thread", "core", "cluster",
				   "cache", "die", "socket", "node" };

const char *printer_number(struct printer *p, double value, int decimals)
{
	return isnan(value) ? "nan" : arena_printf(&p->arena, "%.*f", decimals, value);
}

static const char *in_unit(struct printer *p, const struct event *event, uint64_t count)
{
	const bool json = p->request->json;

	if (event->scale == 1) /* a double would lose the low digits */
		return arena_printf(&p->arena, "%" PRIu64 "%s", count, json ? ".000000" : "");
	if (json)
		return printer_number(p, (double)count * event->scale, 6);
	return printer_number(p, (double)count * event->scale,
			      floor(event->scale) == event->scale ? 0 : 2);
}

const char *printer_count(struct printer *p, const struct row *row)
{
	if (row->cell->status > STATUS_SCALED)
		return arena_printf(&p->arena, "<%s>", status_names[row->cell->status]);
	return in_unit(p, row->event, row->cell->value);
}

const char *printer_truth(struct printer *p, const struct row *row)
{
	return row->cell->status == STATUS_NOT_SUPPORTED ? "nan"
							 : in_unit(p, row->event, row->cell->truth);
}

const char *printer_interval(struct printer *p)
{
	const uint64_t ns = p->report->interval_end_ns;

	return arena_printf(&p->arena, "%" PRIu64 ".%09" PRIu64, ns / NS_PER_S, ns % NS_PER_S);
}

double cell_share(const struct cell *cell)
{
	return cell->running_ns == cell->enabled_ns
		       ? 100
		       : 100 * (double)cell->running_ns / (double)cell->enabled_ns;
}

static double error_of(double estimate, double truth)
{
	if (estimate == truth)
		return 0;
	return truth == 0 ? NAN : 100 * (estimate - truth) / fabs(truth);
}

double cell_error(const struct cell *cell)
{
	return cell->status > STATUS_SCALED ? NAN
					    : error_of((double)cell->value, (double)cell->truth);
}

double figure_error(const struct figure *figure)
{
	return error_of(figure->value, figure->truth);
}

/* Rates change their prefix from line to line, so they make no column. */
static const char *column_of(struct printer *p, const struct row *row, const struct figure *figure)
{
	if (!figure->metric &&
	    (p->report->selection->metrics.n > 0 && !p->report->selection->metrics.v[0].implied))
		return NULL;
	if (!figure->metric && strstr(figure->label, "/sec"))
		return NULL;
	if (figure->percent || (row->event->pmu && row->event->pmu->lists_cpus &&
				machine_is_hybrid(p->report->session->backend->machine)))
		return arena_printf(&p->arena, "%s %s",
				    figure->metric ? row->event->pmu->name : row->event->name,
				    figure->label);
	return figure->label;
}

static int find_columns(struct printer *p, struct map *positions)
{
	for (size_t r = 0; r < p->report->rows.n; r++) {
		const struct row *row = &p->report->rows.v[r];

		for (size_t i = 0; i < row->figures.n; i++) {
			const char *column = column_of(p, row, &row->figures.v[i]);

			if (column && !map_get(positions, column, NULL)) {
				TRY(map_put(&p->arena, positions, column, p->columns.n));
				PUSH(&p->arena, p->columns, column);
			}
		}
	}
	return 0;
}

static int print_metric_lines(struct printer *p, const struct output_format *format,
			      const struct map *positions)
{
	const struct row *rows = p->report->rows.v;

	for (size_t first = 0, r = 0; first < p->report->rows.n; first = r) {
		const struct figure **figures =
			arena_alloc(&p->arena, p->columns.n, sizeof(const struct figure *));

		if (!figures)
			return -ENOMEM;
		for (; r < p->report->rows.n && rows[r].unit == rows[first].unit; r++) {
			for (size_t i = 0; i < rows[r].figures.n; i++) {
				const char *column = column_of(p, &rows[r], &rows[r].figures.v[i]);
				size_t position;

				if (column && map_get(positions, column, &position))
					figures[position] = &rows[r].figures.v[i];
			}
		}
		format->metric_line(p, &rows[first], figures);
	}
	return 0;
}

static int print_all(struct printer *p, const struct output_format *format)
{
	struct map positions = { 0 };

	if (p->request->metric_only)
		TRY(find_columns(p, &positions));
	if (format->header && !p->report->interval)
		format->header(p);
	if (p->request->metric_only)
		TRY(print_metric_lines(p, format, &positions));
	for (size_t r = 0; !p->request->metric_only && r < p->report->rows.n; r++)
		format->row(p, &p->report->rows.v[r]);
	if (format->footer && !p->request->interval_ns)
		format->footer(p);
	return 0;
}

int report_print(FILE *out, const struct report *report, bool colour)
{
	struct printer p = { .out = out,
			     .report = report,
			     .request = report->request,
			     .aggregation = report->tally->aggregation,
			     .colour = colour };
	const struct output_format *format = p.request->json ? &json_format : &table_format;
	int err = print_all(&p, p.request->separator ? &csv_format : format);

	err = arena_status(&p.arena, err);
	arena_free(&p.arena);
	return err;
}
