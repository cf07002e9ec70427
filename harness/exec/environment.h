/* The variables that tell the program about the simulated machine. */
#ifndef PMUSIM_HARNESS_EXEC_ENVIRONMENT_H
#define PMUSIM_HARNESS_EXEC_ENVIRONMENT_H

#include "harness/exec/exec.h"

/* In the process that is about to become the program. `entrance` is the one in use. */
int environment_set(struct arena *arena, const struct exec_request *request,
		    enum entrance entrance);

#endif
