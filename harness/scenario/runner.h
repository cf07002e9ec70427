/* Runs scenarios on either backend, and keeps their results. */
#ifndef PMUSIM_HARNESS_SCENARIO_RUNNER_H
#define PMUSIM_HARNESS_SCENARIO_RUNNER_H

#include "harness/scenario/play.h"

#include <stdio.h>

/* For a scenario that names no machine. */
#define DEFAULT_MACHINE "intel-skylake"

enum verdict_of_run { RUN_PASSED, RUN_FAILED, RUN_SKIPPED };

struct result {
	const struct scenario *scenario;
	enum verdict_of_run verdict;
	const char *skip;
	const struct failure *failures;
	size_t nr_failures;
};
typedef VEC(struct result) results;

/* Set the fields above `arena`, zero the rest, and call runner_free() at the end. */
struct runner {
	const char *events_dir; /* may be NULL */
	const char *machine; /* if not NULL, it stands in for each scenario's own */
	const char *default_text; /* if not NULL, the machine file for scenarios that name none */
	const struct node *settings; /* laid over each scenario's own; may be NULL */

	struct arena arena;
	struct map known; /* each machine is loaded once */
	VEC(struct model *) models;
	struct backend *host;
	struct catalog host_catalog;
};

/* Sets those fields from --machine, --set and --events-dir. */
int runner_configure(struct runner *runner, const struct options *options, struct diag *diag);
void runner_free(struct runner *runner);

/* The scenario's machine. It stays valid until runner_free(). */
int runner_machine(struct runner *runner, const struct scenario *scenario, struct catalog **out,
		   struct diag *diag);
int runner_open_host(struct runner *runner, struct diag *diag);

/* Gives the machine that stands in for all others the real one's watchdog and privileges. */
int runner_follow_host(struct runner *runner, struct diag *diag);

/*
 * Plays `play->scenario` on the real machine, or on a new simulator that the caller frees. Where
 * the real machine does not match, nothing is played and `play->skip` says why.
 */
int runner_play(struct runner *runner, struct play *play, bool real, struct diag *diag);

/* The result lives in the runner's arena. */
int runner_run(struct runner *runner, const struct scenario *scenario, bool real,
	       struct result *out, struct diag *diag);

/* Sets `*skip` to why the real machine cannot stand for `model`, which is NULL if none is named. */
int host_mismatch(struct arena *arena, struct runner *runner, const struct scenario *scenario,
		  const struct machine *model, const char **skip, struct diag *diag);

enum result_format { FORMAT_TEXT, FORMAT_TAP, FORMAT_JUNIT, FORMAT_JSON };
extern const char *const result_formats[];

/* Text is printed result by result as they come; the others all at the end. */
void result_print_text(struct arena *arena, FILE *out, const struct result *result, bool verbose);
int results_print(FILE *out, const results *all, enum result_format format);
size_t results_count(const results *all, enum verdict_of_run verdict);

#endif
