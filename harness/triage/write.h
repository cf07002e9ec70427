/* A trial as the steps of a scenario. */
#ifndef PMUSIM_HARNESS_TRIAGE_WRITE_H
#define PMUSIM_HARNESS_TRIAGE_WRITE_H

#include "core/base/yaml.h"
#include "harness/triage/trial.h"

/*
 * Adds `rivals` and `steps`, and sets the trial's `step_of`. With `expect`, which needs a trial
 * that was played, the steps expect what the report shows, or else what the simulator gave.
 */
int write_steps(struct yaml *document, struct triage_trial *trial, const struct machine *machine,
		bool expect);

/* Appends the arguments of `pmusim stat`, less the machine's, for a way that has some. */
int write_stat_args(struct arena *arena, const struct triage_trial *trial, strings *out);

/* A name of its own for each open, at the index of its call. */
int write_names(struct arena *arena, const struct told_run *run, const char ***out);

#endif
