/* What decides an outcome beside the events, and the values that a report leaves open. */
#ifndef PMUSIM_HARNESS_TRIAGE_UNKNOWNS_H
#define PMUSIM_HARNESS_TRIAGE_UNKNOWNS_H

#include "analysis/setup/model.h"
#include "harness/triage/ways.h"

enum unknown_id {
	UNKNOWN_WATCHDOG,
	UNKNOWN_CORE,
	UNKNOWN_SMT,
	UNKNOWN_USER,
	UNKNOWN_PMU,
	UNKNOWN_PINNED_RIVAL,
	UNKNOWN_FLEXIBLE_RIVAL,
	UNKNOWN_TURN,
	UNKNOWN_KERNEL,
	NR_UNKNOWNS,
};

enum core_kind { ON_BIG_CORE, ON_SMALL_CORE, ON_BOTH_CORES };

struct choice {
	const char *phrase; /* "the NMI watchdog off" */
	const char *setting, *rival, *machine; /* each may be NULL */
	int value; /* threads, a kind of core, or a kernel's place among all; else 0 */
};

/* The first `open` choices agree with the text, and the very first is the usual one. */
struct unknown {
	const char *question; /* "whether the NMI watchdog is on" */
	const char *stated; /* where the text answers it, or NULL */
	VEC(struct choice) choices;
	size_t open;
};

struct unknowns {
	struct unknown all[NR_UNKNOWNS];
	const struct model *base;
	strings fixed; /* the settings that every guess has */
	int first_small; /* as the text states it, or -1 */
	const char *release; /* the kernel as the text or the user states it, or NULL */
	strings read, assumed;
};

/* A choice for each. */
struct guess {
	size_t of[NR_UNKNOWNS];
};

/* A guess, in the terms of a scenario. */
struct conditions {
	const char *machine;
	strings settings, rivals; /* those that the user gave are not among them */
	int task_cpu; /* -1 for the usual one */
	int small_cpu; /* where the task moves to, or -1 */
};

/* `base` is the machine with the user's settings, which override the text. */
int unknowns_find(struct arena *arena, const struct paste *paste, const struct told_run *run,
		  const struct way *way, const struct model *base, bool named_by_user,
		  struct unknowns *out);

int unknowns_apply(struct arena *arena, const struct unknowns *u, const struct guess *guess,
		   const struct way *way, int nr_tasks, struct conditions *out);

static inline const struct choice *guess_choice(const struct unknowns *u, const struct guess *guess,
						enum unknown_id id)
{
	return &u->all[id].choices.v[guess->of[id]];
}

#endif
