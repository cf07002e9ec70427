/* pmusim run */
#include "cli/cli.h"
#include "core/base/file.h"
#include "core/base/quote.h"
#include "harness/scenario/record.h"
#include "harness/scenario/runner.h"
#include "host/capture.h"

#include <stdlib.h>
#include <string.h>

static const struct option_spec own_options[] = {
	{ "backend", 0, "sim|linux", "where to run (default sim)" },
	{ "format", 0, "FORMAT", "text, tap, junit or json" },
	{ "output", 'o', "FILE", "write the report to a file" },
	{ "verbose", 'v', NULL, "also name the scenarios that pass" },
	{ "record", 0, "FILE",
	  "write the scenarios with the real kernel's answers as expectations" },
	{ "machine", 0, "NAME-OR-FILE", "use this machine in place of each scenario's own" },
	{ "set", 0, "KEY=VALUE", "change a setting of each scenario's machine" },
	{ "events-dir", 0, "DIR", "perf's pmu-events folder (default $PMUSIM_EVENTS_DIR)" },
	{ 0 },
};
static const struct option_spec *const tables[] = { own_options, NULL };

struct job {
	struct call *call;
	struct options options;
	struct runner runner;
	scenarios scenarios;
	results results;
	struct output output;
	enum result_format format;
	bool real;
	const char *captured; /* this machine, as the value of a scenario's `machine` */
};

/* The recording may be put anywhere, so a machine file is named by its full path. */
static int machine_to_record(struct job *job, const struct scenario *scenario, const char **out)
{
	struct arena *arena = &job->call->arena;
	struct capture capture = { .arena = arena, .use_builtin = true };
	struct text value = { .arena = arena };
	const struct node *named = scenario->machine;

	if (job->runner.machine || named) {
		const char *name = job->runner.machine ? job->runner.machine : named->text;
		char *path =
			strpbrk(name, "/.")
				? realpath(job->runner.machine
						   ? name
						   : file_beside(arena, named->place.file, name),
					   NULL)
				: NULL;

		if (*name)
			text_add(&value, "%s", quote_json(arena, path ? path : name));
		else if (named)
			node_write(&value, named);
		free(path);
		*out = text_get(&value);
		return 0;
	}
	if (!job->captured) {
		TRY(capture_host(&capture, &job->call->diag));
		job->captured = record_inline_machine(arena, capture.text);
	}
	*out = job->captured;
	return 0;
}

static int record_all(struct job *job, const char *path)
{
	struct call *call = job->call;
	struct text text = { .arena = &call->arena };
	size_t recorded = 0;

	for (size_t i = 0; i < job->scenarios.n; i++) {
		struct play play = { .arena = &call->arena,
				     .scenario = &job->scenarios.v[i],
				     .observe_only = true };
		const char *machine;

		TRY(machine_to_record(job, play.scenario, &machine));
		TRY(runner_play(&job->runner, &play, true, &call->diag));
		if (play.skip) {
			result_print_text(
				&call->arena, stdout,
				&(struct result){ play.scenario, RUN_SKIPPED, .skip = play.skip },
				false);
			continue;
		}
		record_write(&text, &play, machine);
		recorded++;
	}
	TRY(arena_status(&call->arena, 0));
	if (recorded) {
		TRY(output_open(&call->arena, &job->output, path, false, &call->diag));
		fputs(text_get(&text), job->output.stream);
	}
	printf("%zu recorded, %zu skipped\n", recorded, job->scenarios.n - recorded);
	return recorded ? 0 : EXIT_SKIPPED;
}

static int run_all(struct job *job)
{
	struct call *call = job->call;
	FILE *out = stdout;

	for (size_t i = 0; i < job->scenarios.n; i++)
		if (!job->scenarios.v[i].expects_something)
			return FAIL(&call->diag, job->scenarios.v[i].node->place,
				    "this scenario expects nothing, so it could never fail: add an "
				    "'expect' to a step");
	if (options_get(&job->options, "output")) {
		TRY(output_open(&call->arena, &job->output, options_get(&job->options, "output"),
				false, &call->diag));
		out = job->output.stream;
	}
	for (size_t i = 0; i < job->scenarios.n; i++) {
		struct result result;

		TRY(runner_run(&job->runner, &job->scenarios.v[i], job->real, &result,
			       &call->diag));
		PUSH(&call->arena, job->results, result);
		if (job->format == FORMAT_TEXT)
			result_print_text(&call->arena, out, &result,
					  options_get(&job->options, "verbose"));
		if (job->real)
			fflush(out);
	}
	TRY(results_print(out, &job->results, job->format));
	if (results_count(&job->results, RUN_FAILED))
		return EXIT_FAILED;
	return results_count(&job->results, RUN_PASSED) ? 0 : EXIT_SKIPPED;
}

static int choose(struct job *job, const char *option, const char *const *words)
{
	const char *word = options_get(&job->options, option);

	return word ? word_choose(word, words, option, NOWHERE, &job->call->diag) : 0;
}

static int start(struct job *job, struct call *call)
{
	struct options *options = &job->options;

	TRY(options_parse(&call->arena, tables, OPTIONS_ANYWHERE, call->args, call->count, options,
			  &call->diag));
	const int backend = choose(job, "backend", WORDS("sim", "linux"));

	TRY(backend);
	const int format = choose(job, "format", result_formats);

	TRY(format);
	job->real = backend;
	job->format = (enum result_format)format;
	TRY(runner_configure(&job->runner, options, &call->diag));
	if (!options->words.n)
		return FAIL(&call->diag, NOWHERE, "run needs a scenario file or a folder");
	if (options_get(options, "record") && !job->real)
		return FAIL(&call->diag, NOWHERE,
			    "--record asks the real kernel: add --backend linux");
	for (size_t i = 0; i < options->words.n; i++)
		TRY(scenario_load(&call->arena, options->words.v[i], &job->scenarios, &call->diag));
	return options_get(options, "record") ? record_all(job, options_get(options, "record"))
					      : run_all(job);
}

static int run(struct call *call)
{
	struct job job = { .call = call };
	const int status = start(&job, call);

	runner_free(&job.runner);
	return output_close(&job.output, status, &call->diag);
}

const struct cli_command run_command = {
	"run",
	"[--backend sim|linux] [--format text|tap|junit|json] PATH...",
	"Run scenario files, or folders of them",
	tables,
	run,
	0,
};
