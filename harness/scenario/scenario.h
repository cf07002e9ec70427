/* Scenario files, as steps with expectations. docs/scenarios.md describes the format. */
#ifndef PMUSIM_HARNESS_SCENARIO_SCENARIO_H
#define PMUSIM_HARNESS_SCENARIO_SCENARIO_H

#include "core/count/request.h"

/* In the order of step_words[]. */
enum step_kind {
	STEP_OPEN,
	STEP_ENABLE,
	STEP_DISABLE,
	STEP_RESET,
	STEP_REFRESH,
	STEP_PERIOD,
	STEP_SET_OUTPUT,
	STEP_PAUSE_OUTPUT,
	STEP_MAP,
	STEP_POLL,
	STEP_READ,
	STEP_SAMPLES,
	STEP_CLOSE,
	STEP_RUN,
	STEP_SLEEP,
	STEP_MIGRATE,
	STEP_FORK,
	STEP_EXEC,
	STEP_EXIT,
	STEP_JOIN,
	STEP_OFFLINE,
	STEP_ONLINE,
	STEP_STAT,
	STEP_COLLECT,
	STEP_RIVAL,
	STEP_WORKLOAD,
};
extern const char *const step_words[];

#define NO_STEP SIZE_MAX

struct step {
	enum step_kind kind;
	int error; /* the negative errno that it expects, or 0 */
	const struct node *node, *subject; /* the whole step, and the value of its first word */
	const struct node *expect; /* may be NULL */
	const char *name; /* of what it makes or acts on */
	const char *cgroup; /* of an open or a join, as "/a/b"; else NULL */
	size_t target; /* the step that made what it acts on; NO_STEP for the main task */
	size_t group; /* the step that made an open's leader, or the output of set_output; or
			 NO_STEP */
	size_t task; /* the step that made an open's task, or NO_STEP */
	int pid, cpu;
	bool whole_group, thread, foreign, background;
	bool fails; /* it expects an error, or is a stat that is expected to fail */
	bool left_out; /* by shrinking */
	uint64_t ns;
	uint64_t value; /* the argument of an ioctl, or the pages of a map with UINT64_MAX for none
			 */
};

struct scenario {
	const char *name;
	const struct node *node, *machine, *settings, *workload,
		*rivals; /* all but the first may be NULL */
	VEC(struct step) steps;
	bool expects_something;
};
typedef VEC(struct scenario) scenarios;

/* Appends the scenarios of a file's text. `name` must outlive them. */
int scenario_parse(struct arena *arena, const char *name, const char *bytes, size_t length,
		   scenarios *out, struct diag *diag);

/* One document. */
int scenario_from_node(struct arena *arena, const struct node *node, struct scenario *out,
		       struct diag *diag);

/* The command line of a stat step, which is too large to keep for each. */
int step_request(struct arena *arena, const struct step *step, struct request *out,
		 struct diag *diag);

/* A file, or a folder of them, all at once. */
int scenario_load(struct arena *arena, const char *path, scenarios *out, struct diag *diag);

#endif
