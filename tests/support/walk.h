/* A seeded random walk through everything that can be done to a simulator. */
#ifndef PMUSIM_TESTS_SUPPORT_WALK_H
#define PMUSIM_TESTS_SUPPORT_WALK_H

#include "tests/support/support.h"

enum { WALK_EVENTS = 40, WALK_TASKS = 5 };

/* Walks with the same seed and machine take the same steps for as long as they get the same
 * answers. */
struct walk {
	struct arena arena;
	struct sim *sim;
	struct catalog *catalog;
	struct backend *backend;
	uint64_t random;
	struct {
		int handle;
		struct open_call call;
	} events[WALK_EVENTS];
	size_t nr_events;
	int pids[WALK_TASKS];
	size_t nr_pids;
	bool cpu_wide_only; /* so that CPUs are alike, and share their rotations */
	uint64_t answers; /* a hash of every byte that was read */
};

enum walk_step {
	WALK_OPEN,
	WALK_OPEN_EVERYWHERE,
	WALK_CONTROL,
	WALK_CLOSE,
	WALK_READ,
	WALK_WAIT,
	WALK_TASK,
	WALK_SYSTEM,
	WALK_WORKLOAD,
};

void walk_start(struct walk *walk, struct catalog *catalog, uint64_t seed);
void walk_end(struct walk *walk);
enum walk_step walk_choose(struct walk *walk);
/* Returns what the simulator answered. */
int walk_take(struct walk *walk, enum walk_step step);

#endif
