/* Plays one scenario on a backend, and compares what happens with what it expects. */
#ifndef PMUSIM_HARNESS_SCENARIO_PLAY_H
#define PMUSIM_HARNESS_SCENARIO_PLAY_H

#include "analysis/setup/simulation.h"
#include "harness/scenario/scenario.h"

struct failure {
	struct place place;
	const char *step, *what, *expected, *actual;
	const char *reason, *cause; /* NULL unless a simulator knows */
};

/* What one step made, and what it saw. */
struct played {
	bool done;
	uint64_t time_ns; /* when it ended, from the start of the play */
	int err;
	int handle; /* of an event, task or rival; -1 unless it exists */
	struct perf_event_attr attr;
	size_t leader; /* the step that opened its group's leader */
	bool eof;
	struct reading reading;
	struct client *client; /* of a stat step */
};

/* How an event fared, for explain. */
struct finding {
	size_t step;
	const char *name, *selects;
	struct cause cause;
	bool excused;
};

/* Set the fields above `steps`, and zero the rest. */
struct play {
	struct arena *arena;
	const struct scenario *scenario;
	struct backend *backend;
	struct sim *sim; /* NULL on the real machine */
	struct catalog *catalog;
	bool observe_only; /* expectations are ignored, and findings are kept */
	bool any_machine; /* the real machine need not match the runner's stand-in machine */
	/* A simulator may follow the times of another play, and start part of the way into a turn.
	 */
	const struct play *pace;
	double phase;
	size_t stop_before; /* if not 0, the step at which to stop with everything still open */

	struct played *steps;
	VEC(struct failure) failures;
	VEC(struct finding) findings;
	uint64_t preempted_ns; /* how long others had the real CPU during its run steps */
	size_t checks; /* how many expectations could be checked */
	const char *skip; /* why the real machine cannot go on with it */
};

/* An error is one of input or memory: failed expectations are in `failures`. */
int play_scenario(struct play *play, struct diag *diag);

/* The call that an open step makes, but for its leader's handle and its task. */
int play_prepare_open(struct arena *arena, struct catalog *catalog, const struct step *step,
		      struct open_call *call, struct diag *diag);

#endif
