/* What the files that play steps share. Private to this folder. */
#ifndef PMUSIM_HARNESS_SCENARIO_STEPS_H
#define PMUSIM_HARNESS_SCENARIO_STEPS_H

#include "harness/scenario/play.h"

/* One step's comparisons. */
struct check {
	struct play *play;
	const struct step *step;
	const char *subject; /* a row's name, or NULL */
	struct cause cause; /* told with each failure, if it has a reason */
};

int check_fail(struct check *c, const struct node *node, const char *what, const char *expected,
	       const char *actual);
int check_word(struct check *c, const struct node *node, const char *what, const char *expected,
	       const char *actual);
int check_number(struct check *c, const struct range *range, const char *what, long double actual);
int check_error(struct check *c, int err);
int check_times(struct check *c, const struct expected *expected, uint64_t enabled_ns,
		uint64_t running_ns);

/* Status, and on a simulator the reason too. */
int check_fate(struct check *c, const struct expected *expected, enum fate fate);

int step_read(struct play *play, const struct step *step, struct played *own, struct diag *diag);
int step_samples(struct play *play, const struct step *step, struct played *own);
int step_stat(struct play *play, const struct step *step, struct played *own, struct diag *diag);
int step_collect(struct play *play, const struct step *step);
void client_end(struct client *client);

#endif
