/* The stages of reading an event list. Private to this folder. */
#ifndef PMUSIM_CORE_EVENTS_SYNTAX_H
#define PMUSIM_CORE_EVENTS_SYNTAX_H

#include "core/events/event.h"

struct term {
	const char *name, *value; /* the value is NULL for a bare word */
	struct place place;
};

/* One item, taken apart: NAME[/TERMS/][:MODIFIERS] */
struct spelling {
	const char *name;
	const char *suffix; /* what follows the name's first colon, unless it is all modifiers */
	VEC(struct term) terms;
	bool slashed;
	struct place place;
};

/* Appends the events that an item stands for. Their `item` is the list's last. */
int event_resolve(struct event_list *list, const struct spelling *spelling, struct diag *diag);

bool modifiers_valid(const char *letters);

/* Applies an item's own modifiers, or with `of_group` those that follow its braces. */
int modifiers_apply(struct event *event, const char *letters, bool of_group, struct place place,
		    struct diag *diag);

/* Sorts and splits the events from `first` on, and sets their leaders. */
int event_regroup(struct event_list *list, size_t first);

#endif
