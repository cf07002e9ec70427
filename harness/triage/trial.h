/* One replay of a told run under one guess, and how it compares with the report. */
#ifndef PMUSIM_HARNESS_TRIAGE_TRIAL_H
#define PMUSIM_HARNESS_TRIAGE_TRIAL_H

#include "harness/scenario/play.h"
#include "harness/triage/unknowns.h"

/* One side of a comparison. */
struct showing_of {
	enum fate fate;
	double share; /* or UNKNOWN_SHARE */
	const char *text; /* as printed: "<not counted>", "38.18%", "EINVAL" */
};

/* A row, an open or a read of the report, beside the simulator's. */
struct pairing {
	const char *subject;
	struct showing_of told, simulated;
	size_t at; /* the simulated row, or the call; SIZE_MAX if there is none */
	double slack;
	bool agrees;
	bool empty; /* the report's row ran and counted nothing, which no such event does here */
	bool routine; /* an open that succeeds on both sides, which is no outcome */
};

/* Set the fields above `play`, and zero the rest. */
struct triage_trial {
	struct arena *arena;
	const struct told_run *run;
	const struct way *way;
	struct conditions conditions;
	double big_share; /* of a task that moves, the part of its time on a big core */

	struct play play; /* only its `steps` outlive the trial */
	const struct seen *seen; /* of a stat */
	size_t *step_of; /* for each call */
	VEC(struct pairing) pairings;
	size_t disagreements;
	size_t by_luck; /* pairings that agree only as chance decides who gets a turn */
	bool architectural; /* the kernel does not know the CPU */
};

/* Fails, with a message that has no place, if the run cannot be replayed so. */
int trial_play(struct triage_trial *trial, struct model *base, struct diag *diag);

/* Fills in the pairings of a trial that has been played. */
int trial_compare(struct triage_trial *trial, uint64_t turn_ns);

/* Whether the report showed anything to compare with. */
bool trial_has_outcome(const struct triage_trial *trial);

/* Whether each event has the same fate in both, which must be of one way. */
bool trials_fare_alike(const struct triage_trial *a, const struct triage_trial *b);

#endif
