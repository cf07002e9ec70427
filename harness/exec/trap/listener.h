/* Takes the calls that the first filter sends, and hands each to its routes. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_LISTENER_H
#define PMUSIM_HARNESS_EXEC_TRAP_LISTENER_H

#include "harness/exec/trap/traps.h"

void listener_adopt(struct traps *traps, int listener);

/* Serves the call that has waited longest. There must be one. */
void listener_serve(struct traps *traps);

#endif
