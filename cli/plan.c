/* pmusim plan: the -e list on stdout, and what is known about it on stderr. */
#include "analysis/plan/plan.h"

#include "analysis/setup/simulation.h"
#include "cli/cli.h"
#include "core/base/quote.h"

static const struct option_spec own_options[] = {
	{ "json", 0, NULL, "print the plan and its summary as JSON" },
	{ 0 },
};

/* For --help: those of perf stat's options that bear on a plan. The others are accepted. */
static const struct option_spec shown_options[] = {
	{ "event", 'e', "LIST", "events to plan; each {set} stays in one group" },
	{ "metrics", 'M', "LIST", "metrics or metric groups to plan" },
	{ "all-cpus", 'a', NULL, "take the formulas that need whole cores" },
	{ "cpu", 'C', "LIST", "plan beside the pinned users of the first of these CPUs" },
	{ "metric-no-group", 0, NULL, "a metric's events need not share a group" },
	{ "metric-no-threshold", 0, NULL, "do not add the events of thresholds" },
	{ 0 },
};

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

void cli_print_plan(struct arena *arena, const struct plan *plan)
{
	for (size_t i = 0; i < plan->failures.n; i++) {
		const struct plan_failure *failure = &plan->failures.v[i];

		fprintf(stderr, "pmusim: %s\n",
			quote_line(arena, arena_printf(arena, "%s can never run (%s): %s: %s",
						       failure->set, reason_names[failure->reason],
						       failure->event, failure->text)));
	}
	if (plan->failures.n >= MAX_PLAN_FAILURES)
		fputs("pmusim: there may be more\n", stderr);
	if (plan->failures.n)
		return;
	const char *best = plan->splits.n ? "proven best for these splits" : "proven best";

	cli_print_notes(arena, &plan->notes);
	for (size_t i = 0; i < plan->splits.n; i++)
		fprintf(stderr, "note: %s is split in %zu: %s\n",
			quote_line(arena, plan->splits.v[i].name), plan->splits.v[i].parts,
			plan->splits.v[i].why);
	fprintf(stderr,
		"%zu group%s for %zu set%s; lower bound %zu, %s; worst running share %.1f%%\n",
		plan->counter_groups, plural(plan->counter_groups), plan->sets, plural(plan->sets),
		plan->lower_bound,
		plan->lower_bound == plan->counter_groups ? best : "a gap remains",
		100 * plan->worst_share);
}

static void print_strings(struct arena *arena, const strings *list)
{
	putchar('[');
	for (size_t i = 0; i < list->n; i++)
		printf("%s%s", i ? ", " : "", quote_json(arena, list->v[i]));
	putchar(']');
}

static void print_json_failures(struct arena *arena, const struct plan *plan)
{
	fputs("{\n  \"list\": null,\n  \"failures\": [", stdout);
	for (size_t i = 0; i < plan->failures.n; i++) {
		const struct plan_failure *failure = &plan->failures.v[i];

		printf("%s\n    {\"set\": %s, \"event\": %s, \"reason\": %s, \"cause\": %s}",
		       i ? "," : "", quote_json(arena, failure->set),
		       quote_json(arena, failure->event),
		       quote_json(arena, reason_names[failure->reason]),
		       quote_json(arena, failure->text));
	}
	puts("\n  ]\n}");
}

static void print_json(struct arena *arena, const struct plan *plan)
{
	printf("{\n  \"list\": %s,\n  \"groups\": [", quote_json(arena, plan->list));
	for (size_t i = 0; i < plan->groups.n; i++) {
		const struct plan_group *group = &plan->groups.v[i];

		printf("%s\n    {\"events\": ", i ? "," : "");
		print_strings(arena, &group->events);
		printf(", \"modifiers\": %s, \"takes_counters\": %s, \"running\": %.4f}",
		       quote_json(arena, group->modifiers),
		       group->takes_counters ? "true" : "false", group->share);
	}
	printf("\n  ],\n  \"sets\": %zu,\n  \"counter_groups\": %zu,\n  \"lower_bound\": %zu,\n"
	       "  \"proven_best\": %s,\n  \"worst_running\": %.4f,\n  \"splits\": [",
	       plan->sets, plan->counter_groups, plan->lower_bound,
	       plan->lower_bound == plan->counter_groups ? "true" : "false", plan->worst_share);
	for (size_t i = 0; i < plan->splits.n; i++)
		printf("%s\n    {\"name\": %s, \"parts\": %zu, \"why\": %s}", i ? "," : "",
		       quote_json(arena, plan->splits.v[i].name), plan->splits.v[i].parts,
		       quote_json(arena, plan->splits.v[i].why));
	printf("%s],\n  \"notes\": ", plan->splits.n ? "\n  " : "");
	print_strings(arena, &plan->notes);
	puts(",\n  \"failures\": []\n}");
}

static int plan_on(struct call *call, struct model *model, const struct request *request)
{
	struct arena *arena = &call->arena;
	const struct plan_options options = { plan_cpu(request), .demand = DEMAND_ALL };
	struct selection selection;
	struct plan plan;

	TRY(model_load(model, &request->options, &call->diag));
	cli_print_notes(arena, &model->notes);
	TRY(selection_build(&selection, arena, &model->catalog, request, &call->diag));
	TRY(plan_make(arena, &model->catalog, &selection, &options, &plan, &call->diag));
	plan_drop_stale_warnings(&selection);
	cli_print_notes(arena, &selection.list.warnings);
	if (options_get(&request->options, "json"))
		(plan.failures.n ? print_json_failures : print_json)(arena, &plan);
	else if (!plan.failures.n)
		puts(plan.list);
	fflush(stdout);
	cli_print_plan(arena, &plan);
	return plan.failures.n ? EXIT_FAILED : 0;
}

static int run(struct call *call)
{
	struct model model = { 0 };
	struct request request;

	TRY(request_parse(&call->arena, call->args, call->count, own_options, &request,
			  &call->diag));
	const struct options *given = &request.options;

	if (!options_get(given, "event") && !options_get(given, "pfm-events") &&
	    !options_get(given, "metrics") && !options_get(given, "topdown"))
		return FAIL(&call->diag, NOWHERE,
			    "plan needs events (-e LIST) or metrics (-M LIST)");
	if (request.shared)
		return FAIL(
			&call->diag, NOWHERE,
			"shared counters (--bpf-counters) cannot be grouped, so there is nothing "
			"to plan");
	const int status = plan_on(call, &model, &request);

	model_free(&model);
	return status;
}

const struct cli_command plan_command = {
	"plan",
	"[MACHINE] [--json] (-e LIST | -M METRICS)",
	"Pack events, sets or metrics into few groups that all run",
	(const struct option_spec *const[]){ shown_options, own_options, machine_options, NULL },
	.run = run,
};
