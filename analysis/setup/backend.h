/* The one way from options to a kernel to count on, simulated or real. */
#ifndef PMUSIM_ANALYSIS_SETUP_BACKEND_H
#define PMUSIM_ANALYSIS_SETUP_BACKEND_H

#include "analysis/setup/simulation.h"

/* Zero it first, do not move it, and call close_backend() at the end whatever happens. */
struct setup {
	struct backend *backend;
	struct sim *sim; /* NULL on the real machine */
	struct catalog *catalog; /* the names that the backend's machine knows */

	struct model model; /* the simulated machine, or the real one's likeness once asked for */
	struct catalog host_catalog;
};

/*
 * Boots the machine of the MACHINE options; with no --machine, opens the real one, and refuses
 * the options that only a simulated one has.
 */
int open_backend(struct setup *setup, const struct options *options, struct diag *diag);

/* Its two halves, for a caller that keeps its own machines. The catalog must outlive the setup. */
int open_simulated_backend(struct setup *setup, struct catalog *catalog, struct diag *diag);
int open_real_backend(struct setup *setup, const char *events_dir, struct diag *diag);

void close_backend(struct setup *setup);

/*
 * The machine to plan or rehearse on: the simulated one, or else a likeness of the real one with
 * its pinned users, which is captured at the first call. Its notes are in `setup->model.notes`.
 * -ENODEV if the real machine has no core PMU.
 */
int setup_likeness(struct setup *setup, struct catalog **out, struct diag *diag);

/*
 * During or after a run on the real machine: how each event fares when the run is rehearsed on the
 * likeness. Where that cannot be done, no event has a reason.
 */
int real_stat_causes(struct setup *setup, const struct stat_run *run, struct arena *arena,
		     struct cause **out);

/*
 * After a run on the real machine, with its events still open: appends a line for each distinct
 * cause of an event that opened and never ran. It does nothing, and probes nothing, if all ran.
 */
int real_stat_summarise(struct setup *setup, const struct stat_run *run, struct arena *arena,
			strings *lines);

#endif
