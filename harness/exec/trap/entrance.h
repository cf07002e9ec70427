/* How perf_event_open() gets to the server. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_ENTRANCE_H
#define PMUSIM_HARNESS_EXEC_TRAP_ENTRANCE_H

#include "harness/exec/trap/tracee.h"

enum entrance {
	ENTRANCE_AUTO, /* preload or ptrace, chosen at each exec, unless notify works */
	ENTRANCE_NOTIFY, /* as itself, by seccomp notification */
	ENTRANCE_PRELOAD, /* renamed by a syscall() shim */
	ENTRANCE_PTRACE, /* renamed at a system call stop */
};

/* After an exec: whether the tracer has to do the renaming for this program. */
bool entrance_needs_stops(enum entrance entrance, struct arena *arena, const struct tracee *tracee,
			  const char *shim_path);

#endif
