/* Puts a miss into words. */
#ifndef PMUSIM_SIM_WHY_WORDING_H
#define PMUSIM_SIM_WHY_WORDING_H

#include "core/abi/readout.h"
#include "sim/pmu/miss.h"

const char *miss_text(struct arena *arena, const struct miss *miss, enum fate fate, bool in_error);

#endif
