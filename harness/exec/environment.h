/* The variables that tell the program about the simulated machine. */
#ifndef PMUSIM_HARNESS_EXEC_ENVIRONMENT_H
#define PMUSIM_HARNESS_EXEC_ENVIRONMENT_H

#include "harness/exec/exec.h"
#include "harness/exec/trap/traps.h"

/* In the process that is about to become the program.  */
int environment_set(struct arena *arena, const struct exec_request *request,
		    const struct traps *traps);

/* Whether libpfm4 is left to ask the CPUID instruction, which the server is then to answer. */
bool environment_leaves_cpuid(const struct exec_request *request, const struct traps *traps);

#endif
