/* The signals that overflows send to the program. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_SIGNALS_H
#define PMUSIM_HARNESS_EXEC_PERF_SIGNALS_H

#include "harness/exec/perf/event_table.h"

#include <signal.h>

/* Whether the descriptor has an owner that has asked for them. */
bool signal_is_wanted(const struct served_event *event);

/* To the owner of the descriptor, who must have asked. `code` is POLL_IN or its like. */
bool signal_owner(const struct tracees *tracees, const struct served_event *event, int code);

/* SIGTRAP with TRAP_PERF. */
bool signal_trap(const struct tracee *tracee, const struct perf_event_attr *attr, uint64_t address);

/*
 * Only the kernel may send those codes, so the tracer puts each in as its signal is delivered.
 * Returns the handle of the signal's event if that had a ring, or else -1.
 */
int signal_restore_code(const struct tracee *tracee);

#endif
