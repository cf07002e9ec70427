/* Turns the workloads and rivals of files and options into the attrs and rates of a simulator. */
#ifndef PMUSIM_ANALYSIS_SETUP_BOOT_H
#define PMUSIM_ANALYSIS_SETUP_BOOT_H

#include "core/events/catalog.h"
#include "sim/sim.h"

/* A simulator of the catalog's machine, with that machine's own workload and rivals. */
int boot_sim(struct sim **out, struct catalog *catalog, struct diag *diag);

/* One workload or a list of them, or NULL. Phases start now; a later one wins over an earlier. */
int workloads_add(struct sim *sim, struct catalog *catalog, const struct node *node,
		  struct diag *diag);

/* The longest `duration` among them, or 0. */
uint64_t workloads_duration(const struct node *node);

/* Another user opens and enables CPU-wide events: a list, or {events, cpus}. Returns its id. */
int rival_add(struct sim *sim, struct catalog *catalog, const struct node *node, struct diag *diag);

/* One such rival or a list of them, or NULL. */
int rivals_add(struct sim *sim, struct catalog *catalog, const struct node *node,
	       struct diag *diag);

/* Adds the rivals' `holder` to the text of a cause, if that blames a rival. */
const char *rivals_name_holders(struct arena *arena, const struct machine *machine,
				const char *cause);

#endif
