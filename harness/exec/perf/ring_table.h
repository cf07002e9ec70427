/* The pages that the program maps. Each ring is a memfd, which the simulator writes into. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_RING_TABLE_H
#define PMUSIM_HARNESS_EXEC_PERF_RING_TABLE_H

#include "harness/exec/perf/event_table.h"
#include "sim/syscall.h"

struct shared_ring {
	struct held_file memfd;
	struct perf_event_mmap_page *page;
	size_t size, index;
	/* They end together, when the last of them does. */
	struct ring_user {
		struct served_event *event;
		int pid;
		size_t mappings;
		struct ring_user *next;
	} * users;
	pid_t process; /* the last to map it, and where */
	uint64_t address;
};

struct ring_table {
	struct event_table *events;
	VEC(struct shared_ring *) all;
};

/* The simulator's mmap(), with the event's ring or a new one. */
int ring_table_map(struct ring_table *rings, struct served_event *event,
		   const struct map_call *call, struct shared_ring **out);

/* Ends a ring. `released` gets each event that only this ring has kept open. */
void ring_table_end(struct ring_table *rings, struct shared_ring *ring,
		    void (*released)(void *self, struct served_event *event), void *self);

/* Whether the address is in the data pages of a ring. */
bool ring_table_hold_data_at(const struct ring_table *rings, pid_t process, uint64_t address);

/* It changes whenever a page that this process has mapped does. */
uint32_t ring_table_version(const struct ring_table *rings, pid_t process);

/* The event of this task whose page names the counter, or NULL. */
struct served_event *ring_table_event_on(const struct ring_table *rings, int pid, uint32_t counter);

#endif
