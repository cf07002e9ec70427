/* Scenario files, as steps with expectations. docs/scenarios.md describes the format. */
#ifndef PMUSIM_HARNESS_SCENARIO_SCENARIO_H
#define PMUSIM_HARNESS_SCENARIO_SCENARIO_H

#include "core/count/request.h"

/* Both ends are included. A long double holds every count and time exactly. */
struct range {
	const struct node *node; /* NULL if nothing is expected */
	long double low, high;
	bool percent;
};
typedef VEC(struct range) ranges;

/* What is expected of one event, or of one row of stat. Choices are -1 when not given. */
struct expected {
	const struct node *node;
	const char *event, *where, *counter;
	int status; /* an enum fate */
	int reason;
	struct range value, scaled, enabled, running, truth, deviation, cpus, ratio;
};

struct named_range {
	const struct node *node; /* its key is the name */
	struct range range;
	bool nan;
};

struct expectation {
	const struct node *node; /* NULL if there is none */
	int error; /* a negative errno, or 0 */
	bool eof;
	struct expected own;
	const struct node *values_node, *rows_node;
	ranges values;
	/* Of stat: */
	VEC(struct expected) rows;
	VEC(struct named_range) named; /* metrics, or the branch counts of samples */
	const struct node *warnings, *fails;
	/* Of samples: */
	struct range count, branches;
	const struct node *saturated;
};

/* In the order of step_words[]. */
enum step_kind {
	STEP_OPEN,
	STEP_ENABLE,
	STEP_DISABLE,
	STEP_RESET,
	STEP_READ,
	STEP_SAMPLES,
	STEP_CLOSE,
	STEP_RUN,
	STEP_SLEEP,
	STEP_MIGRATE,
	STEP_FORK,
	STEP_EXEC,
	STEP_EXIT,
	STEP_STAT,
	STEP_COLLECT,
	STEP_RIVAL,
	STEP_WORKLOAD,
};
extern const char *const step_words[];

#define NO_STEP SIZE_MAX

struct step {
	enum step_kind kind;
	const struct node *node, *subject; /* the whole step, and the value of its first word */
	const char *name; /* of what it makes or acts on */
	size_t target; /* the step that made what it acts on; NO_STEP for the main task */
	size_t group, task; /* the steps that made an open's leader and task, or NO_STEP */
	int pid, cpu;
	bool whole_group, thread, background;
	bool left_out; /* by shrinking */
	uint64_t ns;
	struct request *request;
	const struct expectation *expect; /* never NULL */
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

/* A file, or a folder's .yaml and .yml files at any depth, less its machine and workload files. */
int scenario_load(struct arena *arena, const char *path, scenarios *out, struct diag *diag);

int expectation_parse(struct arena *arena, struct step *step, const struct node *node,
		      struct diag *diag);

/*
 * Lays the fields of an `attr` map over an attr. With no machine it only checks them; with one, a
 * PMU that it lacks is -ENODEV.
 */
int attr_apply(struct arena *arena, const struct node *map, const struct machine *machine,
	       struct perf_event_attr *attr, struct diag *diag);

/* A node as one line of YAML. */
void node_write(struct text *out, const struct node *node);

#endif
