/* One attempt at a plan: its events, and what fits together. Private to the planner. */
#ifndef PMUSIM_ANALYSIS_PLAN_PLANNER_H
#define PMUSIM_ANALYSIS_PLAN_PLANNER_H

#include "analysis/plan/plan.h"
#include "analysis/setup/boot.h"
#include "sim/fit.h"

/* One spelling under one group modifier. It has an event on each of its PMUs. */
struct plan_item {
	struct item spelling; /* its set_modifiers have no W */
	uint32_t key; /* sorts the members of a group; the item's index is in the low 16 bits */
	indices pmus; /* the hardware PMUs that accept it */
	const struct hw_claim *
		*claims; /* for each PMU of the machine; NULL where it has no event */
	bool tool, takes_counters;
	bool refused; /* on some PMU at least */
	bool aloof; /* pinned, exclusive or shared: its group takes in no other set */
	bool pinned;
	bool slots, needs_slots;
	bool gathered; /* perf gathers such events into one group if they stand alone */
	bool asked_for; /* by more than perf's default metrics */
};

/* The events of one group that take counters, as their items' keys in rising order. */
struct pack {
	size_t count;
	uint64_t hash;
	uint32_t keys[MAX_COUNTERS];
};

/* Items that stay in one group: a set, or a piece of one that was split. */
struct part {
	indices items;
	bool packed; /* the search places it; otherwise it is a group as it stands */
	bool braced;
	bool hopeless; /* it is in the list only because it was asked for */
	struct pack pack;
	size_t group;
};

/* A set, a loose event or a metric, as it was asked for. */
struct want {
	const char *name;
	indices items;
	size_t *parts; /* for each of its items, the part that counts it */
	size_t *positions; /* of a metric: for each of its events, where that is in `items` */
	size_t together; /* of a metric: how many of its first items are to share a group */
	bool braced, metric, settled;
};

struct draft_group {
	indices items;
	bool braced, hopeless, pinned, takes_counters;
	size_t number; /* what its parts know it by */
};
typedef VEC(struct draft_group) groups;

/* When to leave room for flexible rivals, and for what the core's other thread may be counting. */
enum caution { CAUTION_NEVER, CAUTION_IN_MERGING, CAUTION_IN_SPLITTING };

/* One attempt at a plan. */
struct planner {
	struct arena arena;
	struct catalog *catalog;
	const struct plan_options *options;
	struct diag *diag;
	enum caution caution;
	bool cautious; /* it applies to the questions that are asked now */

	struct sim *sim;
	struct fit **fits; /* for each PMU, once an item is on it */
	bool corrupting; /* some item restricts the core's other thread */
	struct event_list parsed;
	VEC(struct plan_item) items;
	struct map spellings;
	struct answer *answers;
	uint64_t work; /* questions asked so far: the measure of every budget */
	uint64_t seed;

	VEC(struct want) wants;
	VEC(struct part) parts;
	struct map standing; /* the parts that are not packed, by their text */
	strings pinned; /* the list's own pinned groups */
	groups groups;
	struct plan plan;
};

static inline struct plan_item *item_of_key(const struct planner *p, uint32_t key)
{
	return &p->items.v[key & 0xffff];
}

int planner_start(struct planner *p);
int planner_item(struct planner *p, const char *text, const char *set_modifiers, size_t *index);
int planner_pin(struct planner *p, const char *group);
int planner_cpu(const struct planner *p, const struct pmu *pmu);
const char *planner_spell(struct planner *p, const indices *items, bool braced);
const char *without_letters(struct arena *arena, const char *text, const char *letters);

/* False if there are more items that take counters than any PMU has. */
bool pack_of(const struct planner *p, const indices *items, struct pack *out);
bool pack_merge(const struct pack *a, const struct pack *b, struct pack *out);
bool items_share_a_pmu(const struct planner *p, const indices *items);

/* Whether it runs as one group; and whether any order or any larger group could. */
bool pack_fits(struct planner *p, const struct pack *pack);
bool pack_conceivable(struct planner *p, const struct pack *pack);

#endif
