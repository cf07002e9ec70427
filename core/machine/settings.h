/* Turns settings into layers. Private to this folder; load.h has the means to make settings. */
#ifndef PMUSIM_CORE_MACHINE_SETTINGS_H
#define PMUSIM_CORE_MACHINE_SETTINGS_H

#include "core/base/node.h"

/* `cpu.counters: 2` becomes `pmus: {cpu: {counters: 2}}`, if `root` has such a PMU. */
int setting_as_layer(struct arena *arena, const struct node *root, const struct node *setting,
		     const struct node **layer, struct diag *diag);

/* Whether it bears on the kernel's rules, which decide what PMUs the other settings find. */
bool setting_is_of_kernel(const struct node *setting);

#endif
