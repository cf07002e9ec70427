/* A machine as the MACHINE options describe it. */
#ifndef PMUSIM_ANALYSIS_SETUP_MODEL_H
#define PMUSIM_ANALYSIS_SETUP_MODEL_H

#include "core/base/options.h"
#include "core/events/catalog.h"
#include "core/machine/load.h"

/* Zero it first, and call model_free() at the end whatever happens. */
struct model {
	int highest_cpu; /* may be set first: a built-in topology grows until it has this CPU */

	struct arena arena;
	struct machine *machine;
	struct catalog catalog;
	bool captured; /* it is the real machine's likeness: no --machine was given */
	strings notes; /* what its user should know, such as what capturing could not learn */
	strings faults; /* why a user's file cannot be right, as `machines --check` says */

	/* What it was made from, for model_vary(). */
	struct machine_source source;
	const struct node *given_workload, *given_rivals;
	bool file_has_rivals; /* a file of --workload names some */
};

/*
 * Applies --machine, --set, --rival, --workload and --events-dir. With no --machine it captures
 * the real one, and fails with -ENODEV if that has no core PMU. The options must outlive it.
 */
int model_load(struct model *model, const struct options *options, struct diag *diag);
void model_free(struct model *model);

/*
 * The same machine with more KEY=VALUE settings; "rivals=null" also removes those of the options.
 * Nothing is captured again, and the tables are those of `base`, which must outlive it.
 */
int model_vary(struct model *model, struct model *base, const strings *settings, struct diag *diag);

/* Gives a catalog the cgroups of this computer, if the options name any. */
int model_find_cgroups(struct catalog *catalog, const struct options *options, struct diag *diag);

/* The --set options as a map, or NULL if there is none. */
int model_settings(struct arena *arena, const struct options *options, const struct node **out,
		   struct diag *diag);

/* --events-dir, else $PMUSIM_EVENTS_DIR, else NULL. */
const char *model_events_dir(const struct options *options);

#endif
