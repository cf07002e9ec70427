/* The names that versions of perf print for one event, taken apart so that they can be compared. */
#ifndef PMUSIM_HARNESS_TRIAGE_EVENT_NAME_H
#define PMUSIM_HARNESS_TRIAGE_EVENT_NAME_H

#include "core/base/arena.h"

/* Of "cycles:u", "cpu_core/cycles:u/", "cpu_core/cycles/u" or "cycles:u [cpu_core]". */
struct event_name {
	const char *pmu, *bare, *modifiers; /* the first and the last may be "" */
	bool generic;
	uint32_t type;
	uint64_t config;
};

struct event_name event_name_parse(struct arena *arena, const char *printed);

/* 0 if they name different events; otherwise more the more closely they agree. */
int event_names_agree(const struct event_name *a, const struct event_name *b);

/* As -e takes it. */
const char *event_name_spell(struct arena *arena, const struct event_name *name);

#endif
