/* What only a simulator knows: true counts, who holds which counter, and why. */
#ifndef PMUSIM_SIM_INSPECT_H
#define PMUSIM_SIM_INSPECT_H

#include "core/abi/readout.h"
#include "sim/sim.h"

/* The names are stable: scripts and scenarios use them. */
enum reason {
	REASON_NONE,
	REASON_WATCHDOG,
	REASON_PINNED,
	REASON_UNVALIDATED_GROUP,
	REASON_TOO_MANY,
	REASON_CONSTRAINT,
	REASON_SHARED_REGISTER,
	REASON_MEMBER_REFUSED,
	REASON_BLOCKED,
	REASON_EXCLUSIVE,
	REASON_SHORT_RUN,
	REASON_WRONG_CPU,
	REASON_NEEDS_LEADER,
	REASON_UNSUPPORTED,
	REASON_PERMISSION,
	REASON_NEEDS_CPU,
	REASON_MIXED_PMUS,
	REASON_INVALID,
	REASON_DESCRIPTORS,
	REASON_DISABLED,
	REASON_UNPLACED,
	REASON_ABANDONED,
	REASON_IDLE_CGROUP,
	REASON_OFFLINE,
};
extern const char *const reason_names[];

struct cause {
	enum fate fate;
	enum reason reason;
	double share; /* running over enabled */
	const char *text; /* "" for a counted event */
};

/* Why the last open was refused. */
struct cause sim_refusal(const struct sim *sim, struct arena *arena);

/* How an open event has fared so far, and why. */
struct cause sim_cause(struct sim *sim, int handle, struct arena *arena);

/* Its own count and times, whatever its read_format. Unlike a read, this takes no time. */
struct reading sim_reading(struct sim *sim, int handle);

/* What the event would have counted had it been on the PMU whenever it was enabled. */
uint64_t sim_truth(struct sim *sim, int handle);

/* The counter that it is on now, or -1. */
int sim_counter(struct sim *sim, int handle);

/* Whether it and its leader are enabled, and its task, if any, lives. */
bool sim_is_enabled(const struct sim *sim, int handle);

struct occupant {
	const char *label; /* NULL if the counter is free */
	uint64_t group; /* the leader's id */
	bool pinned;
};

/* Who is on each counter of a PMU on one CPU. Returns the number of groups that take turns there.
 */
size_t sim_occupants(struct sim *sim, const struct pmu *pmu, int cpu,
		     struct occupant out[MAX_COUNTERS]);

#endif
