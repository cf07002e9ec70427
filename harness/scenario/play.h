/* Plays one scenario on a backend, and compares what happens with what it expects. */
#ifndef PMUSIM_HARNESS_SCENARIO_PLAY_H
#define PMUSIM_HARNESS_SCENARIO_PLAY_H

#include "analysis/setup/simulation.h"
#include "harness/scenario/scenario.h"

#include <signal.h>

struct failure {
	struct place place;
	const char *step, *what, *expected, *actual;
	const char *reason, *cause; /* NULL unless a simulator knows */
};

/* A row of a stat step, or the event of a read step, as a recording tells of it. */
struct seen_event {
	const char *event; /* NULL for a read */
	enum fate fate;
	enum reason reason;
	struct reading reading;
};

/* What one step made, and what it saw. */
struct played {
	bool done, eof;
	int err;
	int polled; /* the POLLED_ bits of a poll */
	int handle; /* of an event, task or rival; -1 unless it exists */
	uint64_t time_ns; /* when it ended, from the start of the play */
	struct reading reading;

	/* Of an open. A group is a list of the steps that opened it, which ends with NO_STEP. */
	const struct perf_event_attr *attr;
	size_t leader, next;

	struct client *client; /* of a stat step, while it counts */
	struct seen *seen; /* only while recording, and then not for every step */
};

/* What only a recording needs. */
struct seen {
	VEC(struct seen_event) outcomes;
	const char *failure; /* the message of a stat that failed */
	uint64_t samples, lost;
};

/* How an event fared, for explain. */
struct step_finding {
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
	const struct machine *written_for; /* on the real machine: the one that is named, or NULL */
	bool observe_only; /* expectations are ignored, and findings are kept */
	bool recording; /* with that, what the steps saw is kept in place of findings */
	const volatile sig_atomic_t
		*interrupt; /* once set, the play ends with -EINTR; may be NULL */
	bool any_machine; /* the real machine need not match the runner's stand-in machine */
	/* A simulator may follow the times of another play, and start part of the way into a turn.
	 */
	const struct play *pace;
	double phase;
	size_t stop_before; /* if not 0, the step at which to stop with everything still open */

	struct played *steps;
	VEC(struct failure) failures;
	VEC(struct step_finding) findings;
	uint64_t preempted_ns; /* how long others had the real CPUs that its tasks wanted */
	uint64_t overhead_ns; /* how long the real machine took for steps that take a simulator none
			       */
	size_t checks; /* how many expectations could be checked */
	const char *skip; /* why the real machine cannot go on with it */
};

/* An error is one of input or memory: failed expectations are in `failures`. */
int play_scenario(struct play *play, struct diag *diag);

#endif
