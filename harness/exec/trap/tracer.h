/*
 * The ptrace escort. It sees forks, execs, exits and signals, and system calls only where a later
 * filter, the entrance or the hooks ask for them.
 */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_TRACER_H
#define PMUSIM_HARNESS_EXEC_TRAP_TRACER_H

#include "harness/exec/trap/traps.h"

int tracer_attach(pid_t pid);

/* `status` is what waitpid() gave. */
void tracer_stopped(struct traps *traps, pid_t tid, int status);

/* Lets go of threads whose parents never reported. */
void tracer_release_orphans(struct traps *traps);

/* A thread can have one tracer, so the escort leaves any that the program wants to trace. */
int tracer_add_routes(struct traps *traps);

#endif
