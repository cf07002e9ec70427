/* What the three output formats share. Private to this folder. */
#ifndef PMUSIM_CLI_PRINT_PRINTER_H
#define PMUSIM_CLI_PRINT_PRINTER_H

#include "cli/print/print.h"

struct printer {
	FILE *out;
	struct arena arena;
	const struct report *report;
	const struct request *request;
	enum aggregation aggregation;
	bool colour;
	strings columns; /* with --metric-only: the figures' labels */
};

/* With --metric-only, a line is one unit: `figures` has one entry a column, NULL where absent. */
struct output_format {
	void (*header)(struct printer *p);
	void (*row)(struct printer *p, const struct row *row);
	void (*metric_line)(struct printer *p, const struct row *first,
			    const struct figure *const *figures);
	void (*footer)(struct printer *p);
};

extern const struct output_format table_format, csv_format, json_format;

/* "core", "socket" and so on, by enum aggregation. */
extern const char *const unit_names[];

/* The count in its unit, or why there is none. */
const char *printer_count(struct printer *p, const struct row *row);
const char *printer_truth(struct printer *p, const struct row *row);
const char *printer_number(struct printer *p, double value, int decimals);
const char *printer_interval(struct printer *p);

/* In percent; the error is NaN where there is no estimate, or nothing to compare with. */
double cell_share(const struct cell *cell);
double cell_error(const struct cell *cell);
double figure_error(const struct figure *figure);

#endif
