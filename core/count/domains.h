/* Which CPUs share a core, a die or a socket, without comparing each with each. */
#ifndef PMUSIM_CORE_COUNT_DOMAINS_H
#define PMUSIM_CORE_COUNT_DOMAINS_H

#include "core/machine/machine.h"

/* Gives, for each CPU of the machine, the lowest CPU of its domain. */
int domains_number(struct arena *arena, const struct machine *machine, enum scope scope, int **out);

#endif
