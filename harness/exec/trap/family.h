/* How threads join the table and leave it, with the escort or without. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_FAMILY_H
#define PMUSIM_HARNESS_EXEC_TRAP_FAMILY_H

#include "harness/exec/trap/traps.h"

/* Tells the hooks of a new thread, which takes after `parent` unless that is NULL. */
void family_start(struct traps *traps, struct tracee *tracee, struct tracee *parent);

/*
 * Finds a thread, or starts it under the parent that /proc gives. Unless it is `known_ours`, it
 * must descend from a thread that is; else the result is NULL.
 */
struct tracee *family_adopt(struct traps *traps, pid_t tid, bool known_ours);
void family_remove(struct traps *traps, struct tracee *tracee);

/* Nobody tells us when a signal kills a thread with no escort. This looks, now and then. */
void family_purge(struct traps *traps, const struct tracee *spared);

/* The calls that stand for the tracer's reports, in a thread with no escort. */
int family_add_routes(struct traps *traps);

#endif
