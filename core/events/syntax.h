/* The stages of reading an event list. Private to this folder. */
#ifndef PMUSIM_CORE_EVENTS_SYNTAX_H
#define PMUSIM_CORE_EVENTS_SYNTAX_H

#include "core/events/event.h"

struct term {
	const char *name, *value; /* the value is NULL for a bare word */
	struct place place;
};

/* One item, taken apart: NAME[:SUFFIX][/TERMS/][:MODIFIERS] */
struct spelling {
	const char *name;
	const char *suffix; /* what follows the name's first colon, unless it is all modifiers */
	VEC(struct term) terms;
	bool slashed;
	struct place place;
};

/* Appends the events that an item stands for. Their `item` is the list's last. */
int event_resolve(struct event_list *list, const struct spelling *spelling, struct diag *diag);

struct tracepoint {
	const char *name; /* "sched:sched_switch" */
	uint64_t id;
};
typedef VEC(struct tracepoint) tracepoints;

/* The `events` folder of tracefs, or NULL if there is none that can be read. */
const char *tracepoints_folder(const struct catalog *catalog);

/* Appends those that match the two patterns. */
int tracepoints_find(struct arena *arena, const char *folder, const char *system, const char *name,
		     tracepoints *out, struct diag *diag);

/* `text` is what follows "mem:". */
int breakpoint_encode(struct arena *arena, const char *text, struct perf_event_attr *attr,
		      struct place place, struct diag *diag);

#define MODIFIER_LETTERS "u, k, h, I, G, H, p, P, S, D, W, e, b and R"
bool modifiers_valid(const char *letters);

/* Applies an item's own modifiers, or with `of_group` those that follow its braces. */
int modifiers_apply(struct event *event, const char *letters, bool of_group, struct place place,
		    struct diag *diag);

/* Sorts and splits the events from `first` on, and sets their leaders. */
int event_regroup(struct event_list *list, size_t first);

#endif
