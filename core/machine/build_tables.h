/* Private to this folder. */
#ifndef PMUSIM_CORE_MACHINE_BUILD_TABLES_H
#define PMUSIM_CORE_MACHINE_BUILD_TABLES_H

#include "core/base/node.h"
#include "core/machine/pmu.h"

/* Reads `generic` and `per_cycle`. The formats and aliases must have been read. */
int pmu_build_tables(struct arena *arena, struct pmu *pmu, const struct node *node,
		     struct diag *diag);

#endif
