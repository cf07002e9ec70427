/* Compares one value with its expectation, and words the failure. Private to this folder. */
#ifndef PMUSIM_HARNESS_SCENARIO_CHECK_H
#define PMUSIM_HARNESS_SCENARIO_CHECK_H

#include "core/base/number.h"
#include "harness/scenario/expect.h"
#include "harness/scenario/play.h"

/* One step while it is played. */
struct check {
	struct play *play;
	const struct step *step;
	size_t index;
	struct played *own,
		*target; /* `target` is NULL if the step acts on the main task, or none */
	struct arena *arena; /* freed after the step */
	struct diag *diag;
	struct expectation expect;
	const char *subject; /* a row's name, or NULL */
	struct cause cause; /* told with each failure, if it has a reason */
};

int check_fail(struct check *c, const struct node *node, const char *what, const char *expected,
	       const char *actual);
int check_word(struct check *c, const struct node *node, const char *what, const char *expected,
	       const char *actual);
int check_number(struct check *c, const struct range *range, const char *what, long double actual);
int check_error(struct check *c, int err);
int check_times(struct check *c, const struct expected *expected, uint128 enabled_ns,
		uint128 running_ns);

/* Status, and on a simulator the reason too. */
int check_fate(struct check *c, const struct expected *expected, enum fate fate);

/* Keeps the cause and the reading, for a recording. */
int check_keep_outcome(struct check *c);

/* Whether the real machine refused for lack of a right, in which case the scenario is skipped. */
bool check_is_forbidden(struct check *c, int err, const char *verb);

#endif
