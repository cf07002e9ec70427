/* What Linux makes of an Intel CPU that it does not know. Private to this folder. */
#ifndef PMUSIM_CORE_MACHINE_ARCHITECTURAL_H
#define PMUSIM_CORE_MACHINE_ARCHITECTURAL_H

#include "core/machine/overlay.h"

#define ARCHITECTURAL_PART "parts/intel-architectural"

/*
 * If the kernel lacks the machine's `model_rule`, or cannot drive a hybrid, puts the architectural
 * driver's one PMU in place of all that depend on the model. Returns 1 if it did.
 */
int architectural_apply(struct overlay *overlay);

#endif
