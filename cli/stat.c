/* pmusim stat */
#include "analysis/plan/plan.h"
#include "analysis/setup/simulation.h"
#include "cli/cli.h"
#include "cli/print/print.h"
#include "core/base/quote.h"
#include "host/host.h"

#include <string.h>

/* perf's own status when it cannot count. */
enum { EXIT_CANNOT_COUNT = 255 };

static const struct option_spec own_options[] = {
	{ "plan", 0, NULL, "count in the groups that `pmusim plan` finds" },
	{ 0 },
};
static const struct option_spec *const tables[] = { machine_options, stat_options, own_options,
						    NULL };

struct stat {
	struct stat_run run;
	struct call *call;
	struct request request;
	struct selection selection;
	struct model model;
	struct model likeness; /* of the real machine, for --plan */
	struct sim *sim; /* NULL on the real machine */
	struct simulated_stat simulated;
	struct output output;
	FILE *out;
	size_t warnings_printed;
};

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
	interrupted = number;
}

static void print_new_warnings(struct stat *stat)
{
	const strings *all = &stat->selection.list.warnings;

	if (stat->warnings_printed < all->n)
		cli_print_notes(&stat->call->arena,
				&(strings){ all->v + stat->warnings_printed,
					    all->n - stat->warnings_printed, 0 });
	stat->warnings_printed = all->n;
}

static int deliver(struct stat_run *run, const struct report *report)
{
	struct stat *stat = (struct stat *)run;
	const bool table = !stat->request.separator && !stat->request.json;

	print_new_warnings(stat);
	TRY(report_print(stat->out, report, table && cli_wants_colour(stat->out)));
	if (!stat->sim && table && !stat->request.interval_ns && report_suspects_watchdog(report))
		fputs("Some events were not counted, and the NMI watchdog holds a counter.\n"
		      "`pmusim explain` with the same options tells whether that is why; if so, "
		      "try\n"
		      "`sysctl kernel.nmi_watchdog=0`.\n",
		      stat->out);
	output_flush(&stat->output);
	fflush(stderr);
	return 0;
}

/* As with perf's hints, CSV and JSON stay free of them. */
static int print_causes(struct stat *stat)
{
	struct arena *arena = &stat->call->arena;
	strings lines = { 0 };

	if (!stat->sim || ((stat->request.separator || stat->request.json) && !stat->output.stream))
		return 0;
	TRY(simulated_stat_summarise(&stat->simulated, arena, &lines));
	cli_print_notes(arena, &lines);
	return 0;
}

static int use_real_machine(struct stat *stat, struct diag *diag)
{
	static const char *const simulated_only[] = { "set", "rival", "workload", "accuracy" };
	const struct sigaction action = { .sa_handler = note_interrupt, .sa_flags = SA_RESTART };
	const struct options *options = &stat->request.options;

	for (size_t i = 0; i < COUNT_OF(simulated_only); i++)
		if (options_get(options, simulated_only[i]))
			return FAIL(diag, NOWHERE, "--%s is for a simulated machine: add --machine",
				    simulated_only[i]);
	if (stat->request.command && stat->request.has_duration)
		return FAIL(
			diag, NOWHERE,
			"--duration stands for a command; to cut a real one short, use --timeout");
	TRY(host_new(&stat->run.backend, diag));
	stat->model.catalog = (struct catalog){ .machine = stat->run.backend->machine,
						.events_dir = model_events_dir(options) };
	host_watch_interrupt(stat->run.backend, &interrupted);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	return 0;
}

/* Returns EXIT_FAILED if a set in braces can never run. */
static int follow_plan(struct stat *stat, struct arena *arena, struct diag *diag)
{
	const struct request *request = &stat->request;
	const struct plan_options how = { plan_cpu(request), DEMAND_BRACES,
					  .for_task = !stat->selection.cpu_wide };
	struct model *model = stat->sim ? &stat->model : &stat->likeness;
	struct plan plan;

	if (request->shared)
		return FAIL(diag, NOWHERE,
			    "shared counters (--bpf-counters) cannot be grouped, so there is "
			    "nothing to plan");
	if (!stat->sim) {
		TRY(model_load(model, &request->options, diag));
		cli_print_notes(arena, &model->notes);
	}
	TRY(plan_make(arena, &model->catalog, &stat->selection, &how, &plan, diag));
	if (plan.failures.n || !(request->separator || request->json) ||
	    options_get(&request->options, "output"))
		cli_print_plan(arena, &plan);
	fflush(stderr);
	return plan.failures.n ? EXIT_FAILED : plan_apply(&plan, &stat->selection, request, diag);
}

static int count(struct stat *stat, struct call *call)
{
	const struct options *options = &stat->request.options;
	struct diag *diag = &call->diag;

	TRY(request_parse(&call->arena, call->args, call->count, own_options, &stat->request,
			  diag));
	if (options_get(options, "machine")) {
		TRY(model_load(&stat->model, options, diag));
		TRY(boot_sim(&stat->sim, &stat->model.catalog, diag));
		stat->run.backend = sim_backend(stat->sim);
	} else {
		TRY(use_real_machine(stat, diag));
	}
	TRY(selection_build(&stat->selection, &call->arena, &stat->model.catalog, &stat->request,
			    diag));
	const int planned =
		options_get(options, "plan") ? follow_plan(stat, &call->arena, diag) : 0;

	if (planned)
		return planned;
	if (stat->sim)
		TRY(simulated_stat_attach(&stat->simulated, stat->sim, &stat->run, diag));
	if (options_get(options, "output")) {
		TRY(output_open(&call->arena, &stat->output, options_get(options, "output"),
				options_get(options, "append"), diag));
		stat->out = stat->output.stream;
	}
	print_new_warnings(stat);
	TRY(stat_run_all(&stat->run, diag));
	return print_causes(stat);
}

static int run(struct call *call)
{
	struct stat stat = { .call = call, .out = stderr };

	stat.run = (struct stat_run){ .request = &stat.request,
				      .selection = &stat.selection,
				      .deliver = deliver };
	setvbuf(stderr, NULL, _IOFBF, 0);
	int status = count(&stat, call);

	if (status == -ECANCELED || status == -ENOEXEC) {
		print_new_warnings(&stat);
		fprintf(stderr, "pmusim: %s\n", quote_line(&call->arena, call->diag.text));
		print_causes(&stat);
	}
	stat_end(&stat.run);
	status = output_close(&stat.output, status, &call->diag);
	backend_free(stat.run.backend);
	model_free(&stat.model);
	model_free(&stat.likeness);
	if (status == -ECANCELED)
		return EXIT_CANNOT_COUNT;
	if (!status && (fflush(stderr) || ferror(stderr)))
		return -EIO;
	return status && status != -ENOEXEC ? status : stat.run.end.status;
}

const struct cli_command stat_command = {
	"stat",
	"[--machine M] [PERF-STAT-OPTIONS] [[--] COMMAND]",
	"Count events as perf stat does, on a simulated machine or the real one",
	tables,
	run,
	0,
};
