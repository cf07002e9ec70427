/* What stands between the program and the host's kernel. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_TRAPS_H
#define PMUSIM_HARNESS_EXEC_TRAP_TRAPS_H

#include "harness/exec/trap/route.h"

struct traps {
	struct tracees tracees;
	struct routes routes;
	int listener;
	int first_fd; /* the start of the reserved range */
};

#endif
