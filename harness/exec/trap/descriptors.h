/* The descriptors that the program is given. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_DESCRIPTORS_H
#define PMUSIM_HARNESS_EXEC_TRAP_DESCRIPTORS_H

#include "harness/exec/trap/traps.h"

enum descriptor_kind { DESCRIPTOR_RING, DESCRIPTOR_FOLDER, DESCRIPTOR_FILE };

/* A memfd whose name says what it stands for, so that any process's copy is recognised. */
int descriptor_new(enum descriptor_kind kind, size_t number, const void *bytes, size_t size);

/* The number that it was made with, or CALL_PASS if it is not one of ours of that kind. */
int descriptor_number(const struct tracee *tracee, uint64_t fd, enum descriptor_kind kind);

/* The same, from the path that /proc shows for it. */
int descriptor_number_in(const char *path, enum descriptor_kind kind);
int descriptor_reopen(const struct tracee *tracee, uint64_t fd);

/* Whether it is one of those, or a pipe, which may stand for an event. */
bool descriptor_may_be_ours(const struct tracee *tracee, int fd);

/* Whether its process has no free number below its limit. */
bool descriptors_are_used_up(const struct tracee *tracee, int first_fd);

/*
 * Answers the call with a copy of `fd`, and closes `fd`. With `lowest` 0 it gets the lowest free
 * number. With the start of the reserved range or more, the ROUTE_FD calls on it are trapped.
 */
int descriptor_give(const struct trap *trap, int fd, int lowest, bool cloexec);

/* The same, always trapped: in the range if there is room, and else covered, at `floor` or above.
 */
int descriptor_give_trapped(const struct trap *trap, int fd, int floor, bool cloexec);

/* Puts a copy of `fd` at `slot`, or for -1 at the lowest free number. The call goes on waiting. */
int descriptor_put(const struct trap *trap, int fd, int slot, bool cloexec);

/* The O_ flags of a descriptor, O_CLOEXEC among them. */
int descriptor_flags(struct arena *arena, const struct tracee *tracee, int fd);

#endif
