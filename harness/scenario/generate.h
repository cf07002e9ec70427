/* Seeded scenarios that exercise what a machine file claims. */
#ifndef PMUSIM_HARNESS_SCENARIO_GENERATE_H
#define PMUSIM_HARNESS_SCENARIO_GENERATE_H

#include "core/machine/machine.h"

/*
 * Appends scenario `number` of a seed's sequence as YAML. `hints` is a second opinion on which
 * events are special, so that a constraint which the file lacks is tried too; it may be NULL.
 */
int scenario_generate(struct text *out, const struct machine *machine, const struct machine *hints,
		      uint64_t seed, size_t number);

#endif
