/* Lists of events in perf's syntax, resolved for one machine. */
#ifndef PMUSIM_CORE_EVENTS_EVENT_H
#define PMUSIM_CORE_EVENTS_EVENT_H

#include "core/events/catalog.h"

enum { MAX_EVENTS = 65536 };

/* Events that perf measures by itself. */
enum tool { TOOL_NONE, TOOL_DURATION, TOOL_USER_TIME, TOOL_SYSTEM_TIME, TOOL_RETIRE_LATENCY };

/* One event as it was written. It may stand for several: one a box, or one a kind of core. */
struct item {
	const char *text; /* with its own modifiers */
	const char *bare; /* without them */
	const char *modifiers; /* its own */
	size_t set; /* the first item between the same braces, or itself */
	bool braced;
	const char *set_modifiers; /* those after the closing brace */
};

struct event {
	const char *name; /* as printed */
	const char *box_name; /* as printed when boxes are not merged */
	struct perf_event_attr attr;
	const struct pmu *pmu; /* NULL for a tool, or where the machine has no core PMU */
	enum tool tool;
	size_t item;
	size_t leader; /* a group's events are neighbours, the leader first */
	size_t first_box; /* the event that this one is merged into, or itself */
	size_t copy_start; /* with --for-each-cgroup: the first event of its cgroup's copy */
	const char *cgroup; /* as printed, or NULL */
	const char *cgroup_path; /* "/web", or NULL */
	const char *generic; /* the generic name that chose it, if its attr does not show that */
	const char *filter; /* of a tracepoint, or NULL */
	double scale;
	const char *unit;
	bool weak, per_package, snapshot;
	bool per_core; /* with -A, a core's threads are summed */
	bool user_only; /* fell back to :u for want of permission */
	bool shared; /* counted through bperf */
	bool implied; /* serves a default metric: has no row, and may fail to open */
};

struct event_list {
	struct arena *arena;
	struct catalog *catalog;
	VEC(struct item) items;
	VEC(struct event) events;
	const struct pmu *core; /* the one kind of core that names stand for, or NULL for all */
	strings warnings;
	bool regrouped; /* the last addition was reordered, or a group of it was split */
};

/*
 * Appends the events of one -e argument, regrouped as perf does. An unknown name is -ENOENT, a
 * known one whose PMU the machine lacks is -ENODEV, and on any error the list is unchanged.
 */
int event_list_add(struct event_list *list, const char *text, struct place place,
		   struct diag *diag);

/* Adds a copy of a warning unless it is already there. */
int event_list_warn(struct event_list *list, const char *warning);

/* The hardware PMU that a group runs on; else its leader's. */
const struct pmu *event_list_group_pmu(const struct event_list *list, size_t leader);

/* For each event, the next in a ring of those that stand for its item in its cgroup's copy. */
int event_list_link_twins(const struct event_list *list, size_t **next);

bool event_is_slots(const struct event *event);
bool event_is_topdown_metric(const struct event *event);

/* perf keeps such events under `slots`. It knows them by name. */
bool event_stays_with_slots(const struct event *event);

/* For a message: its name, and its cgroup if it has one. */
static inline const char *event_title(struct arena *arena, const struct event *event)
{
	return event->cgroup ? arena_printf(arena, "%s of %s", event->name, event->cgroup_path)
			     : event->name;
}

enum tool tool_lookup(const char *name);

/* An item's text with other modifiers. */
const char *item_spell(struct arena *arena, const struct item *item, const char *modifiers);

#endif
