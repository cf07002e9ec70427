/* The ways in which an item becomes events. Private to this folder. */
#ifndef PMUSIM_CORE_EVENTS_RESOLVER_H
#define PMUSIM_CORE_EVENTS_RESOLVER_H

#include "core/events/syntax.h"

/* What an item selects on one PMU, before its terms are applied. */
struct pmu_choice {
	const struct pmu *pmu;
	const struct alias *alias;
	uint32_t type;
	struct encoding encoding;
	const struct term *named_by; /* the term that chose the event, if one did */
	const char *generic; /* the generic name that the term gave, if no other term changes it */
};

struct resolver {
	struct event_list *list;
	struct arena *arena;
	const struct machine *machine;
	const struct spelling *spelling;
	const struct item *item;
	struct diag *diag;
};

/* The terms that any event takes, and that select nothing. */
bool term_is_common(const struct term *term);
bool term_is_for_sampling(const struct term *term);

/* --cputype hides the other kinds of core from a name that does not say its PMU. */
bool resolver_hides(const struct resolver *r, const struct pmu *pmu);

/* Appends one event, with the item's terms. `expanded` says that the item did not name its PMU. */
int resolver_add(struct resolver *r, struct pmu_choice choice, bool expanded);

/* The same for a generic, software or raw event, on each PMU that it stands for. */
int resolver_add_generic(struct resolver *r, struct pmu_choice choice);

/* "mem:ADDRESS", "TYPE:CONFIG" or a tracepoint. Returns the number of events that it stands for. */
int resolver_add_suffixed(struct resolver *r);

/* -ENOENT, with no message, if libpfm4 does not know the name. */
int resolver_add_by_libpfm(struct resolver *r);

/* Says why nothing has the name: -ENODEV for want of a PMU, else -ENOENT. */
int resolver_fail_unknown(struct resolver *r);

#endif
