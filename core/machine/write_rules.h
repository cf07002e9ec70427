/* The keys of a PMU that no host shows: what a captured machine takes from its model. */
#ifndef PMUSIM_CORE_MACHINE_WRITE_RULES_H
#define PMUSIM_CORE_MACHINE_WRITE_RULES_H

#include "core/base/yaml.h"
#include "core/machine/pmu.h"

/* Gives `pmu` the constraints, shared registers and quirks of `model`, whose arena must outlive it.
 */
void pmu_borrow_rules(struct pmu *pmu, const struct pmu *model);

/* Adds those to a PMU's entry of a machine file, where they are not the defaults. */
void pmu_write_rules(struct yaml *entry, const struct pmu *pmu);

#endif
