/* A perf stat command line, parsed once for stat, explain, plan and scenarios. */
#ifndef PMUSIM_CORE_COUNT_REQUEST_H
#define PMUSIM_CORE_COUNT_REQUEST_H

#include "core/base/cpuset.h"
#include "core/base/options.h"
#include "core/metrics/metric.h"

enum aggregation {
	PER_MACHINE,
	PER_CPU,
	PER_THREAD,
	PER_CORE,
	PER_CLUSTER,
	PER_CACHE,
	PER_DIE,
	PER_SOCKET,
	PER_NODE,
};

struct request {
	struct options options;
	struct place place; /* of the command line, if it stands in a file */

	bool all_cpus;
	const char *cpu_list; /* NULL without -C */
	struct cpuset cpus;
	VEC(int) pids, tids;
	const char *const *command; /* NULL if there is none */
	bool has_duration;
	uint64_t duration_ns; /* of the busy stand-in for a command */
	int task_cpu; /* -1 unless given */

	uint64_t interval_ns, interval_count, timeout_ns, delay_ns, repeat;
	enum aggregation aggregation;
	int cache_level;
	int detail;
	bool inherit, scale, merge, shared, accuracy, metric_only, json;
	const char *separator; /* NULL unless the output is CSV */
};

/* perf stat's options, and the MACHINE options. */
extern const struct option_spec stat_options[], machine_options[];

/* `extra` is a command's own table, or NULL. The arguments must outlive the request. */
int request_parse(struct arena *arena, const char *const *args, size_t count,
		  const struct option_spec *extra, struct request *out, struct diag *diag);

/* The same for one line of text, which may start with "perf stat". */
int request_parse_line(struct arena *arena, const char *line, struct place place,
		       struct request *out, struct diag *diag);

/* Refuses too many intervals, or too long a time over all runs, with a task that lasts so long. */
int request_check_length(const struct request *r, uint64_t task_ns, struct diag *diag);

static inline bool request_has_task(const struct request *request)
{
	return request->command || request->has_duration;
}

static inline bool request_attaches(const struct request *request)
{
	return request->pids.n || request->tids.n;
}

#endif
