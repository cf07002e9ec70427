/* Reads what `perf stat -I` wrote with -x or -j. */
#ifndef PMUSIM_ANALYSIS_SETUP_INTERVALS_H
#define PMUSIM_ANALYSIS_SETUP_INTERVALS_H

#include "core/base/diag.h"

/* One event in one interval, on one unit of aggregation. */
struct interval_row {
	struct place place;
	uint64_t end_ns;
	const char *event;
	double count; /* as printed, in the event's unit; NaN if there was none */
	double running_ns, share;
};
typedef VEC(struct interval_row) interval_rows;

/*
 * Appends the rows of counts, and passes over every other line: comments, metrics, a summary, a
 * last line that was cut short, and what the measured program printed.
 */
int intervals_read(struct arena *arena, const char *name, const char *text, interval_rows *out);

#endif
