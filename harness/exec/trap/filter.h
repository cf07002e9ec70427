/* The seccomp filter. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_FILTER_H
#define PMUSIM_HARNESS_EXEC_TRAP_FILTER_H

#include "harness/exec/trap/traps.h"

/* Puts the calling process under the filter, and returns the listener. */
int filter_install(const struct traps *traps);

#endif
