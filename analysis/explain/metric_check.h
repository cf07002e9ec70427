/* Finds out whether a metric can ever be computed on a machine, by counting it as perf would. */
#ifndef PMUSIM_ANALYSIS_EXPLAIN_METRIC_CHECK_H
#define PMUSIM_ANALYSIS_EXPLAIN_METRIC_CHECK_H

#include "core/metrics/metric.h"
#include "sim/inspect.h"

/* The names are stable: scripts use them. */
enum metric_status {
	METRIC_COMPUTED,
	METRIC_UNSCHEDULABLE, /* its events exist, but as perf groups them one never runs */
	METRIC_UNSUPPORTED, /* the kernel refuses one of its events */
	METRIC_MISSING_PMU, /* the model lacks a PMU, which the real machine may well have */
	METRIC_UNKNOWN_EVENT,
	METRIC_BAD_FORMULA,
	NR_METRIC_STATUSES,
};
extern const char *const metric_status_names[];

struct metric_finding {
	const struct metric *metric;
	enum metric_status status;
	const char *event; /* the one at fault, or NULL */
	enum reason reason; /* the simulator's, where it had a say */
	const char *text; /* "" if it is computed */
	bool cured_ungrouped; /* it is computed with --metric-no-group */
};

/* Rehearses `perf stat -a -M METRIC` with every permission. The catalog must be loaded. */
int metric_check(struct arena *arena, struct catalog *catalog, const struct metric *metric,
		 const struct metric_options *options, struct metric_finding *out,
		 struct diag *diag);

#endif
