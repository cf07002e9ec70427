#include "cli/print/plan.h"

#include "core/base/json.h"
#include "core/base/quote.h"

enum { SHARE_DECIMALS = 4 };

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

void plan_print_summary(struct arena *arena, FILE *out, const struct plan *plan)
{
	for (size_t i = 0; i < plan->failures.n; i++) {
		const struct plan_failure *failure = &plan->failures.v[i];

		fprintf(out, "pmusim: %s\n",
			quote_line(arena, arena_printf(arena, "%s can never run (%s): %s: %s",
						       failure->set, reason_names[failure->reason],
						       failure->event, failure->text)));
	}
	if (plan->failures.n >= MAX_PLAN_FAILURES)
		fputs("pmusim: there may be more\n", out);
	if (plan->failures.n)
		return;
	const char *best = plan->splits.n ? "proven best for these splits" : "proven best";

	for (size_t i = 0; i < plan->notes.n; i++)
		fprintf(out, "%s\n", quote_line(arena, plan->notes.v[i]));
	for (size_t i = 0; i < plan->splits.n; i++)
		fprintf(out, "note: %s is split in %zu: %s\n",
			quote_line(arena, plan->splits.v[i].name), plan->splits.v[i].parts,
			plan->splits.v[i].why);
	fprintf(out, "%zu group%s for %zu set%s; lower bound %zu, %s; worst running share %.1f%%\n",
		plan->counter_groups, plural(plan->counter_groups), plan->sets, plural(plan->sets),
		plan->lower_bound,
		plan->lower_bound == plan->counter_groups ? best : "a gap remains",
		100 * plan->worst_share);
}

static void add_failures(struct json *array, const struct plan *plan)
{
	for (size_t i = 0; i < plan->failures.n; i++) {
		const struct plan_failure *failure = &plan->failures.v[i];
		struct json *object = json_add_object(array, NULL);

		json_add_string(object, "set", failure->set);
		json_add_string(object, "event", failure->event);
		json_add_string(object, "reason", reason_names[failure->reason]);
		json_add_string(object, "cause", failure->text);
	}
}

static void add_groups(struct json *array, const struct plan *plan)
{
	for (size_t i = 0; i < plan->groups.n; i++) {
		const struct plan_group *group = &plan->groups.v[i];
		struct json *object = json_add_object(array, NULL);

		json_add_strings(object, "events", group->events.v, group->events.n);
		json_add_string(object, "modifiers", group->modifiers);
		json_add_bool(object, "takes_counters", group->takes_counters);
		json_add_real(object, "running", group->share, SHARE_DECIMALS);
	}
}

static void add_splits(struct json *array, const struct plan *plan)
{
	for (size_t i = 0; i < plan->splits.n; i++) {
		struct json *object = json_add_object(array, NULL);

		json_add_string(object, "name", plan->splits.v[i].name);
		json_add_u64(object, "parts", plan->splits.v[i].parts);
		json_add_string(object, "why", plan->splits.v[i].why);
	}
}

void plan_print_json(struct arena *arena, FILE *out, const struct plan *plan)
{
	struct json *root = json_new_object(arena);

	json_add_string(root, "list", plan->failures.n ? NULL : plan->list);
	if (!plan->failures.n) {
		add_groups(json_add_array(root, "groups"), plan);
		json_add_u64(root, "sets", plan->sets);
		json_add_u64(root, "counter_groups", plan->counter_groups);
		json_add_u64(root, "lower_bound", plan->lower_bound);
		json_add_bool(root, "proven_best", plan->lower_bound == plan->counter_groups);
		json_add_real(root, "worst_running", plan->worst_share, SHARE_DECIMALS);
		add_splits(json_add_array(root, "splits"), plan);
		json_add_strings(root, "notes", plan->notes.v, plan->notes.n);
	}
	add_failures(json_add_array(root, "failures"), plan);
	fprintf(out, "%s\n", json_text(root, JSON_INDENTED));
}
