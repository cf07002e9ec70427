/* Packs events, sets and metrics into few groups that all run. */
#ifndef PMUSIM_ANALYSIS_PLAN_PLAN_H
#define PMUSIM_ANALYSIS_PLAN_PLAN_H

#include "core/count/selection.h"
#include "sim/inspect.h"

/* Sets (a loose event or a metric is one), distinct events, and failures that are reported. */
enum { MAX_PLAN_SETS = 4096, MAX_PLAN_ITEMS = 8192, MAX_PLAN_FAILURES = 32 };

/* What makes a plan fail. Short of that, a set is split and an event that cannot count is loose. */
enum plan_demand {
	DEMAND_ALL, /* any written set or event, or event of a metric, that can never run */
	DEMAND_BRACES, /* only a set in braces */
	DEMAND_NOTHING,
};

/* Which events of a metric must share a group, as far as they fit one. */
enum keeping {
	KEEP_ALL,
	KEEP_FORMULA, /* not those that only its threshold needs */
	KEEP_NONE,
};

struct plan_options {
	int cpu; /* whose pinned users to plan beside; -1 for the first of each PMU */
	enum plan_demand demand;
	bool for_task; /* events that need a CPU will be refused, so they stay loose */
	bool unpin; /* drop every D, e and b modifier */
	bool quick; /* a small search budget */
	const enum keeping *keeping; /* for each metric; NULL to follow --metric-no-group */
};

struct plan_group {
	const char *text; /* as it stands in the list */
	strings events;
	const char *modifiers; /* after its closing brace */
	bool takes_counters;
	double share; /* the lowest of its events' in the rehearsal */
	indices metrics; /* those that it serves */
};

struct plan_metric {
	const char *name;
	strings events;
	size_t *group_of; /* for each of them, the group whose count it takes */
};

/* A grouping that was tried for the least error. */
struct plan_trial {
	const char *name;
	const char *flags; /* of `stat`, which give it too; NULL if none do */
	size_t counter_groups;
	double worst_share, error;
	size_t computed; /* values of metrics */
};
typedef VEC(struct plan_trial) plan_trials;

/* It has no trials if the goal was the fewest groups. */
struct plan_comparison {
	plan_trials trials;
	size_t chosen;
	size_t seeded; /* the number of seeded workloads; 0 if one was given */
	bool of_metrics; /* else the error is that of the counts, in percent */
	uint64_t interval_ns; /* a rotation interval that would help much, or 0 */
	double interval_error;
};

/* A metric or a set that runs in several groups. */
struct plan_split {
	const char *name;
	size_t parts;
	const char *why;
};

struct plan_failure {
	const char *set, *event;
	enum reason reason;
	const char *text;
};

/* With any failure, the other fields mean nothing. */
struct plan {
	VEC(struct plan_failure) failures;
	const char *list; /* for -e */
	VEC(struct plan_group) groups;
	size_t sets; /* how many were asked for */
	size_t counter_groups; /* the groups that take counters */
	size_t lower_bound; /* no plan of the same sets has fewer of those */
	double worst_share;
	bool crowded; /* an event has no counter, and the list has pinned ones that take some */
	VEC(struct plan_split) splits;
	strings notes;
	const char *advice; /* that the other goal would be much better; or NULL */
	struct plan_comparison comparison;
	VEC(struct plan_metric) metrics; /* in the order of the selection */
	size_t **metric_items; /* for each metric and event of it, its item in `list` */
	bool *implied; /* for each item of `list`: it serves only perf's default metrics */
};

/* The CPU that a request is planned for: the task's, the first of -C, or -1. */
int plan_cpu(const struct request *request, const struct machine *machine);

/* Removes what the selection has to say about perf's own grouping, which a plan replaces. */
void plan_drop_stale_warnings(struct selection *selection);

/* Only spellings are taken from the selection, so it may have been built on another catalog. */
int plan_make(struct arena *arena, struct catalog *catalog, const struct selection *selection,
	      const struct plan_options *options, struct plan *out, struct diag *diag);

/* Says which group serves which metric, from `groups` and `metric_items`. */
int plan_index_metrics(struct arena *arena, const struct selection *selection, struct plan *plan);

/* Makes the built selection count the plan's groups, each metric from its own. */
int plan_apply(const struct plan *plan, struct selection *selection, const struct request *request,
	       struct diag *diag);

/*
 * A quick plan for an -e list, whose braces are only wishes. Pinned sets are unpinned if they, or
 * others, cannot run otherwise. An event that cannot count at all is left loose. `cpu` is as in
 * plan_options.
 */
int plan_regroup(struct arena *arena, struct catalog *catalog, const char *events, int cpu,
		 const char **list, struct diag *diag);

#endif
