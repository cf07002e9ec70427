#include "core/count/selection.h"

#include <inttypes.h>
#include <string.h>

static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,"
	 "iTLB-loads,iTLB-load-misses"),
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static bool is_event_option(const struct given_option *option)
{
	return option_is(option, "event") || option_is(option, "pfm-events");
}

/* In a file, the place of an argument is that of the whole command line. */
static struct place place_of(const struct request *request, const char *option)
{
	return request->place.file ? request->place : (struct place){ option, 1, 1 };
}

/* A shell turns an unquoted {a,b} into two words, and the second then looks like a command. */
static int check_brace_expansion(struct selection *s, const struct request *request,
				 struct diag *diag)
{
	const struct options *o = &request->options;
	const struct given_option *last = o->given.n ? &o->given.v[o->given.n - 1] : NULL;
	struct event_list trial = { .arena = s->list.arena, .catalog = s->list.catalog };

	if (!request->command || o->dashes || !last || !is_event_option(last) ||
	    request->command[0][0] == '.')
		return 0;
	const char *word = request->command[0];
	const int err = event_list_add(
		&trial, arena_printf(trial.arena, "{%.*s}", (int)strcspn(word, ":"), word), NOWHERE,
		diag);

	diag->text[0] = '\0';
	if (err || strcmp(word, "node") == 0) /* a cache, but far more often the program */
		return err == -ENOMEM ? err : 0;
	return FAIL(diag, request->place,
		    "'%.100s' is an event, not a command. The shell splits an unquoted {a,b}, or a "
		    "list with spaces, "
		    "into words: put it in quotes, as in -e '{%.100s,%.100s}', or put -- before "
		    "the command",
		    word, last->value, word);
}

static bool counts_whole_cores(const struct request *request, const struct machine *machine)
{
	if (!request->all_cpus)
		return false;
	FOR_EACH_CPU(cpu, &request->cpus)
		FOR_EACH_CPU(other, &machine->hardware.online)
			if (!cpuset_has(&request->cpus, other) &&
			    machine_same_domain(machine, SCOPE_CORE, cpu, other))
				return false;
	return true;
}

static int check_cpus(const struct request *request, const struct machine *machine,
		      struct arena *arena, struct diag *diag)
{
	struct cpuset named = request->cpus;

	if (request->task_cpu >= 0)
		cpuset_add(&named, request->task_cpu);
	FOR_EACH_CPU(cpu, &named)
		if (!cpuset_has(&machine->hardware.online, cpu))
			return FAIL_AS(-ENXIO, diag, request->place, "%s has no CPU %d; it has %s",
				       machine->name, cpu,
				       cpuset_format(arena, &machine->hardware.online));
	return 0;
}

int selection_start(struct selection *s, struct arena *arena, struct catalog *catalog,
		    const struct request *request, struct diag *diag)
{
	const struct options *o = &request->options;
	uint64_t level = 1;

	*s = (struct selection){ .list = { .arena = arena, .catalog = catalog } };
	TRY(check_cpus(request, catalog->machine, arena, diag));
	TRY(check_brace_expansion(s, request, diag));
	s->metric_options = (struct metric_options){
		.no_group = options_get(o, "metric-no-group"),
		.no_merge = options_get(o, "metric-no-merge"),
		.no_threshold = options_get(o, "metric-no-threshold"),
		.core_wide = counts_whole_cores(request, catalog->machine),
	};
	for (size_t i = 0; i < o->given.n; i++) {
		const struct given_option *option = &o->given.v[i];

		if (option_is(option, "metrics"))
			TRY(metric_choose(&s->list, option->value, &s->metric_options,
					  place_of(request, "-M"), &s->metrics, diag));
		if (!is_event_option(option))
			continue;
		TRY(event_list_add(&s->list, option->value, place_of(request, "-e"), diag));
		if (s->list.regrouped)
			TRY(event_list_warn(&s->list,
					    "WARNING: events were regrouped to match PMUs"));
	}
	s->written_items = s->list.items.n;
	if (!options_get(o, "topdown"))
		return 0;
	TRY(options_u64(o, "td-level", 1, 6, &level, diag));
	s->metric_options.no_threshold = true;
	return metric_choose(&s->list, arena_printf(arena, "TopdownL%" PRIu64, level),
			     &s->metric_options, request->place, &s->metrics, diag);
}

static bool has_alias(const struct machine *machine, const char *name)
{
	const struct pmu *pmu = machine_core_pmu(machine, -1);

	return pmu && pmu->driver == DRIVER_X86 && alias_find(&pmu->aliases, name);
}

static int add_default_metrics(struct selection *s, struct diag *diag)
{
	struct metric_options options = s->metric_options;

	options.no_threshold = true;
	const int err = metric_choose(&s->list, "Default", &options, NOWHERE, &s->metrics, diag);

	if (err != -ENOENT && err != -ENODEV)
		TRY(err);
	diag->text[0] = '\0';
	for (size_t i = 0; i < s->metrics.n; i++)
		s->metrics.v[i].implied = true;
	return 0;
}

static int add_default_events(struct selection *s, const struct request *request, struct diag *diag)
{
	const struct machine *machine = s->list.catalog->machine;
	const bool cpu_wide = request->all_cpus || request->cpu_list ||
			      !(request_has_task(request) || request_attaches(request));
	const char *text = arena_printf(
		s->list.arena,
		"%s,context-switches,cpu-migrations,page-faults,cycles,%s%sinstructions,branches,"
		"branch-misses",
		cpu_wide ? "cpu-clock" : "task-clock",
		has_alias(machine, "stalled-cycles-frontend") ? "stalled-cycles-frontend," : "",
		has_alias(machine, "stalled-cycles-backend") ? "stalled-cycles-backend," : "");

	TRY(event_list_add(&s->list, text, NOWHERE, diag));
	return has_alias(machine, "slots") ? add_default_metrics(s, diag) : 0;
}

/* perf 6.12, setup_system_wide(): the events of metrics have no say. */
static bool only_cpu_events(const struct selection *s)
{
	bool any = false;

	for (size_t i = 0; i < s->list.events.n; i++) {
		const struct event *event = &s->list.events.v[i];

		if (event->item >= s->written_items || event->tool == TOOL_DURATION)
			continue;
		if (!event->pmu || !pmu_needs_cpu(event->pmu))
			return false;
		any = true;
	}
	return any;
}

int selection_finish(struct selection *s, const struct request *request, struct diag *diag)
{
	const bool user = options_get(&request->options, "all-user"),
		   kernel = options_get(&request->options, "all-kernel");

	s->cpu_wide =
		request->all_cpus || request->cpu_list ||
		(!request_attaches(request) && (!request_has_task(request) || only_cpu_events(s)));
	s->aggregation = request->aggregation;
	if (!request->merge && s->cpu_wide && s->aggregation == PER_MACHINE)
		s->aggregation = PER_CPU;
	if (s->aggregation == PER_THREAD && !request_attaches(request) &&
	    (!s->cpu_wide || request->cpu_list))
		return FAIL(diag, request->place, "--per-thread needs -p, -t or -a");
	if (s->aggregation != PER_THREAD && s->aggregation != PER_MACHINE && !s->cpu_wide)
		return FAIL(diag, request->place,
			    "-A and the --per-* options for CPUs need -a or -C");
	for (size_t i = 0; i < s->list.events.n; i++) {
		struct event *event = &s->list.events.v[i];

		if (user || kernel) {
			event->attr.exclude_kernel = user;
			event->attr.exclude_user = kernel;
		}
		event->shared |= request->shared;
		if (!request->merge) {
			event->first_box = i;
			event->name = event->box_name;
		}
	}
	return arena_status(s->list.arena, 0);
}

int selection_build(struct selection *s, struct arena *arena, struct catalog *catalog,
		    const struct request *request, struct diag *diag)
{
	TRY(selection_start(s, arena, catalog, request, diag));
	if (!s->list.events.n && !s->metrics.n)
		TRY(add_default_events(s, request, diag));
	if (s->metrics.n)
		TRY(metric_add_events(&s->list, s->metrics.v, s->metrics.n, &s->metric_options,
				      diag));
	const size_t first_detailed = s->list.events.n;

	for (size_t i = 0; i < MIN((size_t)request->detail, COUNT_OF(detailed_events)); i++)
		TRY(event_list_add(&s->list, detailed_events[i], NOWHERE, diag));
	/* perf 6.12 does not say which kind of core these rows are for. */
	for (size_t e = first_detailed; e < s->list.events.n; e++)
		s->list.events.v[e].name = s->list.items.v[s->list.events.v[e].item].text;
	return selection_finish(s, request, diag);
}
