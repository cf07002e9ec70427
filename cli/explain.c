/* pmusim explain */
#include "harness/scenario/explain.h"
#include "cli/cli.h"
#include "cli/print/explanation.h"
#include "cli/print/timeline.h"
#include "core/base/file.h"

#include <unistd.h>

static const struct option_spec own_options[] = {
	{ "json", 0, NULL, "print JSON" },
	{ "svg", 0, "FILE", "also draw the counters as a picture" },
	{ 0 },
};
static const struct option_spec *const tables[] = { own_options, machine_options, stat_options,
						    NULL };

struct explain_job {
	struct model model;
	struct runner runner;
	struct explanation explanation;
};

/* With no event option, a word that is no program, or is named like YAML, is a scenario. */
static bool names_scenario(const struct request *request)
{
	const char *word = request->command ? request->command[0] : NULL;

	if (!word || options_get(&request->options, "event") ||
	    options_get(&request->options, "metrics"))
		return false;
	return file_has_suffix(word, ".yaml") || file_has_suffix(word, ".yml") ||
	       (access(word, R_OK) == 0 && access(word, X_OK) != 0);
}

static int explain_files(struct explain_job *job, struct call *call, struct options *options)
{
	const struct option_spec *const allowed[] = { own_options, machine_options, NULL };
	scenarios all = { 0 };

	TRY(options_parse(&call->arena, allowed, OPTIONS_ANYWHERE, call->args, call->count, options,
			  &call->diag));
	if (options_get(options, "rival") || options_get(options, "workload"))
		return FAIL(&call->diag, NOWHERE, "a scenario has its own 'rivals' and 'workload'");
	TRY(runner_configure(&job->runner, options, &call->diag));
	for (size_t i = 0; i < options->words.n; i++)
		TRY(scenario_load(&call->arena, options->words.v[i], &all, &call->diag));
	for (size_t i = 0; i < all.n; i++)
		TRY(explain_scenario(&job->runner, &all.v[i], &job->explanation, &call->diag));
	return 0;
}

static int explain(struct explain_job *job, struct call *call)
{
	const struct explanation *x = &job->explanation;
	struct request request;
	struct output picture;

	TRY(request_parse(&call->arena, call->args, call->count, own_options, &request,
			  &call->diag));
	if (names_scenario(&request)) {
		TRY(explain_files(job, call, &request.options));
	} else {
		job->model.highest_cpu = request_highest_cpu(&request);
		TRY(model_load(&job->model, &request.options, &call->diag));
		cli_print_notes(&call->arena, &job->model.notes);
		TRY(explain_stat(&call->arena, &job->model, &request, &job->explanation,
				 &call->diag));
	}
	cli_print_notes(&call->arena, &x->notes);
	if (options_get(&request.options, "svg")) {
		TRY(output_open(&call->arena, &picture, options_get(&request.options, "svg"), false,
				&call->diag));
		timelines_write_svg(&call->arena, picture.stream, x->timelines.v, x->timelines.n);
		TRY(output_close(&picture, arena_status(&call->arena, 0), &call->diag));
	}
	struct explanation_stream stream = { .out = stdout,
					     .json = options_get(&request.options, "json"),
					     .colour = cli_wants_colour(stdout) };

	TRY(explanation_stream_events(&stream, x));
	TRY(explanation_stream_end(&stream, x));
	return stream.failed ? EXIT_FAILED : 0;
}

static int run(struct call *call)
{
	struct explain_job job = { 0 };
	const int status = explain(&job, call);

	runner_free(&job.runner);
	model_free(&job.model);
	return status;
}

const struct cli_command explain_command = {
	"explain",
	"[--machine M] [--json] [--svg FILE] (PERF-STAT-OPTIONS | SCENARIO)",
	"Say which events count, for how long, why, and what to change",
	tables,
	run,
	0,
};
