/* The real tasks behind fork, exec and exit. Private to this folder. */
#ifndef PMUSIM_HOST_WORKERS_H
#define PMUSIM_HOST_WORKERS_H

#include "core/backend.h"

struct worker {
	int pid;
	int orders[2]; /* we keep both ends, so that its death raises no SIGPIPE */
	int answers;
	int cpu; /* where it spins, or -1 */
	uint64_t arrival; /* when it was put there, in moves */
	bool spinning;
};

struct workers {
	struct arena *arena;
	VEC(struct worker) live;
	VEC(int) unreaped; /* our own children among all that there have been; 0 is none */
	struct worker caller; /* only its place */
	uint64_t arrivals;
};

/* A pid of 0 is the caller. */
int workers_fork(struct workers *all, int parent_pid, bool thread);
int workers_exec(struct workers *all, int pid);
int workers_exit(struct workers *all, int pid);

/* Any task can be pinned; only a worker can be taken off its CPU, with -1. */
int workers_move(struct workers *all, int pid, int cpu);

/*
 * These go around a wait, which is made idle if a worker has the caller's CPU. The first returns a
 * descriptor that can be read once a worker has spun to the deadline, or -1 if none spins.
 */
int workers_wake(struct workers *all, struct wait *wait);
/* Adds the time for which others had their CPUs. */
int workers_rest(struct workers *all, bool early, uint64_t *lost_ns);

void workers_end(struct workers *all);

#endif
