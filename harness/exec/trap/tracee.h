/* The program's real threads, their memory and their files in /proc. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_TRACEE_H
#define PMUSIM_HARNESS_EXEC_TRAP_TRACEE_H

#include "core/base/cpuset.h"

#include <sys/types.h>

enum { PAGE_BYTES = 4096 };

struct tracee {
	pid_t tid, process;
	int proc; /* its folder in /proc, which cannot come to mean another thread */
	int next_fd; /* where the search for a free descriptor goes on */

	int pid; /* of its simulated task; 0 before that starts and after it ends */
	struct cpuset allowed;
	int cpu;
	bool placed; /* its simulated task is on a CPU */

	uint64_t held_until_ns; /* it is stopped until its parent's fork is reported; else 0 */
	bool stepped; /* it stops at every system call */
	bool renamed; /* it is in a perf_event_open() that we tagged */
	uint64_t saved_register;

	uint64_t run_ns; /* real clock: its CPU time so far */
	uint64_t wake_ns, real_wake_ns; /* virtual clock: the end of its sleep; else 0 */
	bool aged; /* virtual time has passed while it was counted */
};

struct tracees {
	VEC(struct tracee *) all;
};

#define FOR_EACH_TRACEE(tracee, tracees) \
	for (struct tracee **next_tracee = (tracees)->all.v, *(tracee); \
	     (tracees)->all.n && next_tracee < (tracees)->all.v + (tracees)->all.n && \
	     ((tracee) = *next_tracee); \
	     next_tracee++)

struct tracee *tracee_find(const struct tracees *tracees, pid_t tid);
bool tracee_is_gone(const struct tracee *tracee);
int tracee_renumber(struct tracee *tracee, pid_t tid);

/* The bytes are followed by a NUL; there are none if it cannot be read. `length` may be NULL. */
const char *tracee_file(struct arena *arena, const struct tracee *tracee, const char *name,
			size_t *length);

/* -EFAULT unless all of it can be moved; -EPERM if the program is not dumpable. */
int tracee_read(const struct tracee *tracee, uint64_t address, void *buffer, size_t size);
int tracee_write(const struct tracee *tracee, uint64_t address, const void *bytes, size_t size);
int tracee_read_string(const struct tracee *tracee, uint64_t address, char *buffer, size_t size);

#endif
