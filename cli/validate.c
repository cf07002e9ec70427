/* pmusim validate */
#include "harness/scenario/validate.h"
#include "cli/cli.h"
#include "core/base/quote.h"
#include "harness/scenario/generate.h"
#include "harness/scenario/record.h"
#include "host/capture.h"

#include <string.h>
#include <unistd.h>

/* Shrinking takes real time, and one wrong fact usually causes every difference. */
enum { SHRUNK_DIFFERENCES = 3, SHRINK_REPLAYS = 200 };

static const struct option_spec own_options[] = {
	{ "machine", 0, "NAME-OR-FILE", "the model to check (default: this computer, captured)" },
	{ "set", 0, "KEY=VALUE", "change a setting of that model" },
	{ "no-builtin", 0, NULL, "capture without the built-in model of this CPU" },
	{ "count", 'n', "N", "how many scenarios to generate (default 50; 10 with no PMU)" },
	{ "seed", 0, "N", "which ones (default 1)" },
	{ "output", 'o', "FILE", "write the scenarios that differ to a file" },
	{ "events-dir", 0, "DIR", "perf's pmu-events folder (default $PMUSIM_EVENTS_DIR)" },
	{ 0 },
};
static const struct option_spec *const tables[] = { own_options, NULL };

struct job {
	struct call *call;
	struct options options;
	struct runner runner;
	scenarios scenarios;
	const char *machine; /* as the value of a scenario's `machine` */
	struct text differences;
	size_t totals[NOT_COMPARED + 1], contended, refused;
};

/* The model is checked under the host's own watchdog and privileges, unless --set says otherwise.
 */
static int choose_model(struct job *job)
{
	struct call *call = job->call;
	struct capture capture = { .arena = &call->arena,
				   .use_builtin = !options_get(&job->options, "no-builtin") };

	TRY(runner_configure(&job->runner, &job->options, &call->diag));
	TRY(runner_follow_host(&job->runner, &call->diag));
	if (job->runner.machine) {
		job->machine = quote_json(&call->arena, job->runner.machine);
		return 0;
	}
	TRY(capture_host(&capture, &call->diag));
	cli_print_notes(&call->arena, &capture.notes);
	job->runner.default_text = capture.text;
	job->machine = record_inline_machine(&call->arena, capture.text);
	return 0;
}

static int generate(struct job *job)
{
	struct call *call = job->call;
	const struct machine *host = job->runner.host->machine;
	const bool has_pmu = machine_core_pmu(host, -1);
	struct text text = { .arena = &call->arena };
	uint64_t count = has_pmu ? 50 : 10, seed = 1;
	struct catalog *model;

	TRY(options_u64(&job->options, "count", 1, 1000, &count, &call->diag));
	TRY(options_u64(&job->options, "seed", 0, UINT64_MAX, &seed, &call->diag));
	TRY(runner_machine(&job->runner, &(struct scenario){ 0 }, &model, &call->diag));
	if (!has_pmu)
		fputs("This computer has no hardware PMU, so only software events are checked.\n",
		      stderr);
	for (size_t i = 0; i < count; i++)
		TRY(scenario_generate(&text, has_pmu ? model->machine : host, host->model, seed,
				      i));
	return scenario_parse(&call->arena, "generated", text_get(&text), text.length,
			      &job->scenarios, &call->diag);
}

static int validate_one(struct job *job, size_t index, struct arena *scratch)
{
	static const char *const words[] = { "agrees", "DIFFERS", "depends on timing", "skipped" };
	const struct scenario *scenario = &job->scenarios.v[index];
	const char *name = quote_line(scratch, scenario->name), *machine = job->machine;
	struct text own = { .arena = scratch };
	struct comparison result;

	if (scenario->machine && !job->runner.machine) {
		node_write(&own, scenario->machine);
		machine = text_get(&own);
	}
	TRY(validate_scenario(scratch, &job->runner, scenario, machine,
			      job->totals[DIFFERED] < SHRUNK_DIFFERENCES ? SHRINK_REPLAYS : 0,
			      &result, &job->call->diag));
	job->totals[result.agreement]++;
	job->contended += result.contended;
	job->refused += result.refused;
	fprintf(stderr, "[%zu/%zu] %s %s%s", index + 1, job->scenarios.n, name,
		words[result.agreement],
		isatty(STDERR_FILENO) && !result.agreement ? "\033[K\r" : "\n");
	if (result.detail)
		printf("%s %s: %s\n", name, words[result.agreement],
		       quote_line(scratch, result.detail));
	if (result.scenario)
		text_add(&job->differences, "%s", result.scenario);
	if (result.scenario && !options_get(&job->options, "output") &&
	    job->totals[DIFFERED] <= SHRUNK_DIFFERENCES)
		printf("%s...\n", result.scenario);
	fflush(stdout);
	return 0;
}

static int validate(struct job *job, struct call *call)
{
	TRY(options_parse(&call->arena, tables, OPTIONS_ANYWHERE, call->args, call->count,
			  &job->options, &call->diag));
	for (size_t i = 0; i < job->options.words.n; i++)
		TRY(scenario_load(&call->arena, job->options.words.v[i], &job->scenarios,
				  &call->diag));
	TRY(choose_model(job));
	if (!job->scenarios.n)
		TRY(generate(job));
	for (size_t i = 0; i < job->scenarios.n; i++) {
		struct arena scratch = { 0 };
		const int err = validate_one(job, i, &scratch);

		arena_free(&scratch);
		TRY(err);
	}
	if (job->differences.length && options_get(&job->options, "output"))
		TRY(output_write(&call->arena, options_get(&job->options, "output"),
				 text_get(&job->differences), &call->diag));
	printf("On the real kernel, %zu scenarios multiplexed or starved, and %zu had a "
	       "refusal.\n%zu agreed, %zu differed, %zu depended on timing, %zu skipped\n",
	       job->contended, job->refused, job->totals[AGREED], job->totals[DIFFERED],
	       job->totals[DEPENDS_ON_TIMING], job->totals[NOT_COMPARED]);
	if (job->totals[DIFFERED])
		return EXIT_FAILED;
	return job->totals[NOT_COMPARED] == job->scenarios.n ? EXIT_SKIPPED : 0;
}

static int run(struct call *call)
{
	struct job job = { .call = call, .differences.arena = &call->arena };
	const int status = validate(&job, call);

	runner_free(&job.runner);
	return status;
}

const struct cli_command validate_command = {
	"validate",
	"[--machine M] [--count N] [PATH...]",
	"Compare the simulator with this computer's kernel",
	tables,
	run,
	0,
};
