#include "core/count/request.h"

#include "core/base/number.h"
#include "core/base/quote.h"

#include <string.h>
#include <strings.h>

enum { MAX_REPEAT = 10000, MAX_INTERVALS = 10000000 };

const struct option_spec machine_options[] = {
	{ "machine", 0, "NAME-OR-FILE", "simulate this machine" },
	{ "set", 0, "KEY=VALUE", "change a setting, such as nmi_watchdog=0 or cpu.counters=4" },
	{ "rival", 0, "EVENTS", "another user holds these events on every CPU" },
	{ "workload", 0, "FILE", "take event rates and rivals from a file" },
	{ "events-dir", 0, "DIR", "perf's pmu-events folder (default $PMUSIM_EVENTS_DIR)" },
	{ 0 },
};

const struct option_spec stat_options[] = {
	{ "event", 'e', "LIST", "events to count" },
	{ "pfm-events", 0, "LIST", NULL },
	{ "metrics", 'M', "LIST", "metrics or metric groups to compute" },
	{ "topdown", 0, NULL, "the same as -M TopdownL1 --metric-only" },
	{ "td-level", 0, "N", "the level for --topdown" },
	{ "detailed", 'd', NULL, "add cache events; up to three times" },
	{ "all-cpus", 'a', NULL, "count on every CPU" },
	{ "cpu", 'C', "LIST", "count on these CPUs" },
	{ "pid", 'p', "LIST", "count these processes" },
	{ "tid", 't', "LIST", "count these threads" },
	{ "no-inherit", 'i', NULL, "leave child tasks out" },
	{ "all-user", 0, NULL, "count user mode only" },
	{ "all-kernel", 0, NULL, "count kernel mode only" },
	{ "duration", 0, "TIME", "measure a task that is busy this long (default 1s)" },
	{ "task-cpu", 0, "CPU", "keep the task on this CPU (simulated: default 0)" },
	{ "delay", 'D', "MS", "start counting after this time" },
	{ "timeout", 0, "MS", "stop after this time" },
	{ "interval-print", 'I', "MS", "print the counts of each interval" },
	{ "interval-count", 0, "N", "stop after N intervals" },
	{ "repeat", 'r', "N", "print the mean of N runs" },
	{ "no-aggr", 'A', NULL, "one row a CPU" },
	{ "no-merge", 0, NULL, "one row a CPU and an uncore box" },
	{ "per-thread", 0, NULL, "one row a thread" },
	{ "per-core", 0, NULL, "one row a core" },
	{ "per-cluster", 0, NULL, "one row a cluster" },
	{ "per-cache", 0, "[LEVEL]", "one row a cache (default L3)" },
	{ "per-die", 0, NULL, "one row a die" },
	{ "per-socket", 0, NULL, "one row a socket" },
	{ "per-node", 0, NULL, "one row a NUMA node" },
	{ "no-scale", 0, NULL, "print multiplexed counts as they were read" },
	{ "scale", 0, NULL, NULL },
	{ "metric-only", 0, NULL, "print metrics, and no counts" },
	{ "metric-no-group", 0, NULL, "do not group a metric's events" },
	{ "metric-no-merge", 0, NULL, "do not share events between metrics" },
	{ "metric-no-threshold", 0, NULL, "do not add the events of thresholds" },
	{ "bpf-counters", 0, NULL, "share counters with other clients (simulated only)" },
	{ "accuracy", 0, NULL, "print the true value beside each estimate (simulated only)" },
	{ "field-separator", 'x', "SEP", "print CSV" },
	{ "json-output", 'j', NULL, "print one JSON object a row" },
	{ "output", 'o', "FILE", "print to a file" },
	{ "append", 0, NULL, "add to that file" },
	{ "big-num", 'B', NULL, NULL },
	{ "no-big-num", 0, NULL, NULL },
	{ 0 },
};

/* perf has these, and a report may use them. */
static const struct option_spec refused_options[] = {
	{ "transaction", 'T', NULL, NULL },
	{ "filter", 0, "X", NULL },
	{ "bpf-prog", 'b', "X", NULL },
	{ "bpf-attr-map", 0, "X", NULL },
	{ "verbose", 'v', NULL, NULL },
	{ "table", 0, NULL, NULL },
	{ "null", 'n', NULL, NULL },
	{ "sync", 'S', NULL, NULL },
	{ "hybrid-merge", 0, NULL, NULL },
	{ "cgroup", 'G', "X", NULL },
	{ "for-each-cgroup", 0, "X", NULL },
	{ "log-fd", 0, "X", NULL },
	{ "pre", 0, "X", NULL },
	{ "post", 0, "X", NULL },
	{ "interval-clear", 0, NULL, NULL },
	{ "record-tpebs", 0, NULL, NULL },
	{ "smi-cost", 0, NULL, NULL },
	{ "percore-show-thread", 0, NULL, NULL },
	{ "summary", 0, NULL, NULL },
	{ "no-csv-summary", 0, NULL, NULL },
	{ "quiet", 0, NULL, NULL },
	{ "cputype", 0, "X", NULL },
	{ "control", 0, "X", NULL },
	{ "iostat", 0, "[X]", NULL },
	{ "group", 'g', NULL, NULL },
	{ 0 },
};

static int add_ids(struct arena *arena, struct request *r, const struct given_option *option,
		   struct diag *diag)
{
	strings words = { 0 };

	TRY(strings_split(arena, &words, option->value, ", \n"));
	for (size_t i = 0; i < MAX(words.n, 1); i++) {
		uint64_t id;

		if (!words.n || !parse_u64(words.v[i], &id) || !id || id > INT32_MAX)
			return FAIL(diag, NOWHERE,
				    "-%c needs a list of ids, such as 1234,1240, not '%.100s'",
				    option->spec->letter, option->value);
		if (option_is(option, "pid"))
			PUSH(arena, r->pids, (int)id);
		else
			PUSH(arena, r->tids, (int)id);
	}
	return 0;
}

static int read_option(struct arena *arena, struct request *r, const struct given_option *option,
		       struct diag *diag)
{
	static const char *const modes[] = { "",	 "no-aggr",	"per-thread",
					     "per-core", "per-cluster", "per-cache",
					     "per-die",	 "per-socket",	"per-node" };

	for (const struct option_spec *spec = refused_options; spec->name; spec++)
		if (option->spec == spec)
			return FAIL(
				diag, NOWHERE, "perf's option --%s%s is not supported", spec->name,
				spec->letter ? arena_printf(arena, " (-%c)", spec->letter) : "");
	for (size_t mode = PER_CPU; mode < COUNT_OF(modes); mode++)
		if (option_is(option, modes[mode]))
			r->aggregation = (enum aggregation)mode;
	if (option_is(option, "pid") || option_is(option, "tid"))
		return add_ids(arena, r, option, diag);
	if (option_is(option, "scale") || option_is(option, "no-scale"))
		r->scale = option_is(option, "scale");
	r->detail += option_is(option, "detailed");
	return 0;
}

int request_check_length(const struct request *r, uint64_t task_ns, struct diag *diag)
{
	if (r->interval_ns && !r->interval_count &&
	    MAX(task_ns, r->timeout_ns) / r->interval_ns > MAX_INTERVALS)
		return FAIL(diag, r->place, "-I would print more than the limit of %d intervals",
			    MAX_INTERVALS);
	if ((uint128)r->interval_ns * r->interval_count > MAX_DURATION_NS ||
	    (uint128)(MAX(task_ns, r->timeout_ns) + r->delay_ns) * r->repeat > MAX_DURATION_NS)
		return FAIL(diag, r->place, "the run would last longer than the limit of 366 days");
	return 0;
}

static int read_times(struct request *r, struct diag *diag)
{
	const struct options *o = &r->options;

	TRY(options_duration(o, "duration", 0, &r->duration_ns, diag));
	TRY(options_duration(o, "interval-print", NS_PER_MS, &r->interval_ns, diag));
	TRY(options_duration(o, "timeout", NS_PER_MS, &r->timeout_ns, diag));
	TRY(options_duration(o, "delay", NS_PER_MS, &r->delay_ns, diag));
	TRY(options_u64(o, "interval-count", 1, MAX_INTERVALS, &r->interval_count, diag));
	TRY(options_u64(o, "repeat", 1, MAX_REPEAT, &r->repeat, diag));
	r->has_duration = options_get(o, "duration");
	if (options_get(o, "interval-print") && r->interval_ns < NS_PER_MS)
		return FAIL(diag, NOWHERE, "the interval of -I must be at least 1 ms");
	if (r->interval_count && !r->interval_ns)
		return FAIL(diag, NOWHERE, "--interval-count needs -I");
	if (r->interval_ns && r->repeat > 1)
		return FAIL(diag, NOWHERE, "-I and -r cannot be used together");
	return request_check_length(r, r->duration_ns, diag);
}

static int read_target(struct request *r, struct diag *diag)
{
	const struct options *o = &r->options;
	const char *level = options_get(o, "per-cache");
	uint64_t task_cpu = UINT64_MAX;

	r->all_cpus = options_get(o, "all-cpus");
	r->cpu_list = options_get(o, "cpu");
	if (r->cpu_list && !cpuset_parse(r->cpu_list, &r->cpus))
		return FAIL(diag, NOWHERE, "-C needs a list of CPUs, such as 0,2-3, not '%.100s'",
			    r->cpu_list);
	if (request_attaches(r)) { /* as in perf, tasks override CPUs */
		r->all_cpus = false;
		r->cpu_list = NULL;
	}
	TRY(options_u64(o, "task-cpu", 0, MAX_CPUS - 1, &task_cpu, diag));
	r->task_cpu = task_cpu == UINT64_MAX ? -1 : (int)task_cpu;
	if (level && *level) {
		const int index =
			word_choose(level, WORDS("L1", "L2", "L3"), "cache level", NOWHERE, diag);

		TRY(index);
		r->cache_level = index + 1;
	}
	r->command = o->words.n ? o->words.v : NULL;
	return 0;
}

static int read_output(struct request *r, struct diag *diag)
{
	const struct options *o = &r->options;

	r->inherit = !options_get(o, "no-inherit");
	r->merge = !options_get(o, "no-merge");
	r->shared = options_get(o, "bpf-counters");
	r->accuracy = options_get(o, "accuracy");
	r->metric_only = options_get(o, "metric-only") || options_get(o, "topdown");
	r->json = options_get(o, "json-output");
	r->separator = options_get(o, "field-separator");
	if (r->separator && !*r->separator)
		return FAIL(diag, NOWHERE, "-x needs a separator, as in -x,");
	if (r->separator && strcmp(r->separator, "\\t") == 0)
		r->separator = "\t";
	if (r->separator && r->json)
		return FAIL(diag, NOWHERE, "-x and -j cannot be used together");
	if (options_get(o, "all-user") && options_get(o, "all-kernel"))
		return FAIL(diag, NOWHERE, "--all-user and --all-kernel cannot be used together");
	return 0;
}

int request_parse(struct arena *arena, const char *const *args, size_t count,
		  const struct option_spec *extra, struct request *out, struct diag *diag)
{
	const struct option_spec *const tables[] = { machine_options, stat_options, refused_options,
						     extra, NULL };

	*out = (struct request){
		.duration_ns = NS_PER_S, .repeat = 1, .cache_level = 3, .scale = true
	};
	TRY(options_parse(arena, tables, OPTIONS_BEFORE_WORDS, args, count, &out->options, diag));
	for (size_t i = 0; i < out->options.given.n; i++)
		TRY(read_option(arena, out, &out->options.given.v[i], diag));
	TRY(read_times(out, diag));
	TRY(read_target(out, diag));
	return read_output(out, diag);
}

int request_parse_line(struct arena *arena, const char *line, struct place place,
		       struct request *out, struct diag *diag)
{
	strings words = { 0 };
	size_t skip = 0;
	struct diag why;

	TRY(split_command(arena, line, place, &words, diag));
	if (words.n >= 2 && strcmp(words.v[0], "perf") == 0 && strcmp(words.v[1], "stat") == 0)
		skip = 2;
	const int err = request_parse(arena, words.n ? words.v + skip : NULL, words.n - skip, NULL,
				      out, &why);

	out->place = place;
	return err && err != -ENOMEM ? FAIL_AS(err, diag, place, "%.900s", why.text) : err;
}
