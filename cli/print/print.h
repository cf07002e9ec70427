/* perf stat's output. */
#ifndef PMUSIM_CLI_PRINT_PRINT_H
#define PMUSIM_CLI_PRINT_PRINT_H

#include "core/count/report.h"

#include <stdio.h>

/* Why an event lost time: a stable code and a sentence, or two NULLs if it is not known. */
struct row_cause {
	const char *reason, *text;
};

struct print_style {
	bool colour; /* for thresholds */
	/* With --causes; else NULL. */
	int (*cause)(struct print_style *self, size_t event, size_t unit, struct arena *arena,
		     struct row_cause *out);
};

/* As a table, CSV or JSON, by the request. `style` may be NULL. */
int report_print(FILE *out, const struct report *report, struct print_style *style);

/* What perf -v prints before the rows: each event's totals, and with -vv each CPU's. */
void report_print_readings(FILE *out, const struct report *report);

/* One call of perf_event_open() and its result, as perf -vv prints it. */
void print_open_call(FILE *out, const struct open_call *call, int result);

#endif
