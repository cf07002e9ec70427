/* Generated scenarios in which events change their context. Private to this folder. */
#ifndef PMUSIM_HARNESS_SCENARIO_GENERATE_CONTEXTS_H
#define PMUSIM_HARNESS_SCENARIO_GENERATE_CONTEXTS_H

#include "harness/scenario/draft.h"

/* Children that inherit events, run, exec and exit. */
void generate_tasks(struct draft *d);

/* Tasks that run in nested cgroups and move between them, beside CPU-wide and task events. */
void generate_cgroups(struct draft *d);

/* A CPU with core and uncore events goes offline, and may come back. It needs three CPUs. */
void generate_hotplug(struct draft *d);

#endif
