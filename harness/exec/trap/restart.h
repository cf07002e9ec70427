/* Keeps calls from failing with EINTR where they would not, were we not in their way. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_RESTART_H
#define PMUSIM_HARNESS_EXEC_TRAP_RESTART_H

#include "harness/exec/trap/traps.h"

/*
 * For a thread that is stopped for a signal, or with `signal` 0 for our interruption. Returns
 * whether it has resumed the thread; the signal then comes again.
 */
bool restart_if_due(struct traps *traps, struct tracee *tracee, struct registers *registers,
		    int signal);

/* Reaping a child sends SIGCHLD. Notes the calls that it may interrupt, where that loses an
 * argument. */
void restart_before_reaping(struct traps *traps);

#endif
