/* The search for a guess under which a told run is reproduced. */
#ifndef PMUSIM_HARNESS_TRIAGE_SEARCH_H
#define PMUSIM_HARNESS_TRIAGE_SEARCH_H

#include "harness/triage/trial.h"

/* Set the fields above `guess`, and zero the rest. */
struct guess_search {
	struct arena *arena;
	struct model *base;
	const struct told_run *run;
	const struct unknowns *unknowns;
	ways ways;

	struct guess guess; /* the first that reproduces the run, or else the usual one */
	struct triage_trial trial; /* of that guess; it lives in `arena` */
	strings assumed; /* what was open, and whether it matters */
	strings suggestions; /* what the text rules out or cannot show, but would reproduce it */
	size_t work;
};

/* Fails if no way can be replayed. */
int search_guesses(struct guess_search *s, struct diag *diag);

#endif
