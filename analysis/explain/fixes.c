/* Searches the combinations of edits, simplest first, and keeps those that work on the simulator.
 */
#include "analysis/explain/edit.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FIXES = 4 };

struct search {
	struct arena *arena;
	struct model *model;
	const struct rehearsal *original;
	bool *unsupported;
	uint64_t relevant; /* the edits that could matter */
	int task_cpu;
	bool only_multiplexed;
	double worst_share;
};

/* No change to the command line or the system makes such an event count. */
static bool is_hopeless(const struct cause *cause)
{
	return cause->fate == FATE_REFUSED && cause->reason == REASON_UNSUPPORTED;
}

/* Whether every event that can count does. */
static bool all_count(const struct rehearsal *r, struct arena *arena, double *worst_share)
{
	*worst_share = 1;
	for (size_t e = 0; e < r->selection.list.events.n; e++) {
		const struct cause cause = simulated_stat_cause(&r->stat, e, arena);

		if (cause.fate <= FATE_MULTIPLEXED)
			*worst_share = MIN(*worst_share, cause.share);
		else if (!is_hopeless(&cause) && !simulated_stat_excused(&r->stat, e, arena))
			return false;
	}
	return true;
}

static void consider_event(struct search *s, size_t e)
{
	const struct rehearsal *r = s->original;
	const struct event *event = &r->selection.list.events.v[e];
	const struct cause cause = simulated_stat_cause(&r->stat, e, s->arena);

	s->unsupported[event->item] |= is_hopeless(&cause);
	if (r->run.session.outcomes[event->leader].group_end > event->leader + 1 ||
	    event_is_topdown_metric(event))
		s->relevant |= GROUPING_EDITS;
	if (event->attr.pinned || event->attr.exclusive)
		s->relevant |= BIT(EDIT_UNPIN);
	if (event_lacks_levels(event) && !event->user_only &&
	    (event->attr.exclude_user || event->attr.exclude_kernel || event->attr.exclude_guest ||
	     event->attr.exclude_host || event->attr.exclude_idle))
		s->relevant |= BIT(EDIT_LEVELS);
	if (!event->pmu)
		return;
	if (pmu_needs_cpu(event->pmu) ||
	    (event->pmu->lists_cpus && machine_is_hybrid(s->model->machine)))
		s->relevant |= r->request.all_cpus && !r->request.cpu_list ? 0 : BIT(EDIT_ALL_CPUS);
	if (cause.reason == REASON_WRONG_CPU && !r->selection.cpu_wide &&
	    !simulated_stat_excused(&r->stat, e, s->arena)) {
		s->relevant |= BIT(EDIT_TASK_CPU);
		s->task_cpu = cpuset_next(&event->pmu->cpus, -1);
	}
}

static int survey(struct search *s)
{
	const struct machine *machine = s->model->machine;
	const struct event_list *list = &s->original->selection.list;

	ALLOC(s->arena, s->unsupported, list->items.n);
	s->only_multiplexed = all_count(s->original, s->arena, &s->worst_share);
	for (size_t e = 0; e < list->events.n; e++)
		consider_event(s, e);
	s->relevant |=
		BIT(EDIT_LONGER) | (machine->kernel.nmi_watchdog ? BIT(EDIT_WATCHDOG) : 0) |
		(machine->rivals ? BIT(EDIT_RIVALS) : 0) |
		(machine->limits.privileged || machine->kernel.paranoid < 1 ? 0
									    : BIT(EDIT_PRIVILEGE));
	if (s->only_multiplexed) /* then a fix is what gives the events more time */
		s->relevant = s->worst_share < 1
				      ? s->relevant & (BIT(EDIT_REGROUP) | BIT(EDIT_UNPIN) |
						       BIT(EDIT_WATCHDOG) | BIT(EDIT_RIVALS))
				      : 0;
	return 0;
}

/* On the real machine, settings are changed with sysctl and not with --set. */
static int move_settings_out(struct arena *arena, struct fix *fix)
{
	struct text before = { .arena = arena };
	size_t kept = 0;

	for (size_t i = 0; i < fix->args.n; i++) {
		if (strcmp(fix->args.v[i], "--set") != 0 || i + 1 == fix->args.n) {
			fix->args.v[kept++] = fix->args.v[i];
			continue;
		}
		const char *setting = fix->args.v[++i];

		if (strcmp(setting, "nmi_watchdog=0") == 0 || strcmp(setting, "paranoid=0") == 0)
			text_add(&before, "%s kernel.%s%s", before.length ? "" : "sudo sysctl",
				 setting[0] == 'p' ? "perf_event_" : "", setting);
	}
	fix->args.n = kept;
	fix->before = before.bytes;
	return 0;
}

/* Returns 1 if the edits work. */
static int try_with(struct search *s, uint64_t edits, struct model *changed,
		    struct rehearsal *trial, struct fix *fix)
{
	struct editor editor = { s->arena, &s->model->catalog, s->original,
				 edits,	   s->task_cpu,	       s->unsupported };
	struct options options;
	struct diag unused;

	if (edits >> EDIT_WATCHDOG) {
		TRY(edit_machine_options(&editor, &options));
		TRY(model_load(changed, &options, &unused));
		editor.catalog = &changed->catalog;
	}
	TRY(edit_arguments(&editor, &fix->args, &unused));
	TRY(rehearse(trial, editor.catalog, fix->args.v, fix->args.n, &unused));
	if (!all_count(trial, &trial->arena, &fix->worst_share))
		return 0;
	/* Where perf gives up on a refused leader, stat prints nothing at all. */
	for (size_t e = 0; e < trial->selection.list.events.n; e++)
		if (trial->run.session.outcomes[e].err &&
		    trial->run.session.outcomes[e].members > 1 &&
		    !trial->selection.list.events.v[e].implied)
			return 0;
	fix->description = edit_describe(&editor);
	if (s->model->captured)
		TRY(move_settings_out(s->arena, fix));
	return !s->only_multiplexed || fix->worst_share > s->worst_share + 0.02;
}

static int try_edits(struct search *s, uint64_t edits, struct fix *fix)
{
	struct model changed = { 0 };
	struct rehearsal trial = { 0 };
	const int result = try_with(s, edits, &changed, &trial, fix);

	rehearsal_free(&trial);
	model_free(&changed);
	return result == -ENOMEM ? result : result > 0;
}

static bool same_arguments(const struct fix *a, const struct fix *b)
{
	for (size_t i = 0; a->args.n == b->args.n && i < a->args.n; i++)
		if (strcmp(a->args.v[i], b->args.v[i]) != 0)
			return false;
	return a->args.n == b->args.n && !a->before == !b->before;
}

/* As numbers, the sets of edits come in the order of their most intrusive member. */
int fixes_find(struct arena *arena, struct model *model, const struct rehearsal *original,
	       struct explanation *out)
{
	struct search s = { .arena = arena, .model = model, .original = original };
	uint64_t found[MAX_FIXES];
	size_t count = 0;

	TRY(survey(&s));
	for (uint64_t edits = 1; edits < BIT(NR_EDITS) && count < MAX_FIXES; edits++) {
		bool needless =
			edits & ~s.relevant || __builtin_popcountll(edits & GROUPING_EDITS) > 1;
		struct fix fix = { 0 };

		for (size_t i = 0; i < count; i++)
			needless |= (edits & found[i]) == found[i];
		const int works = needless ? 0 : try_edits(&s, edits, &fix);

		TRY(works);
		if (!works)
			continue;
		found[count++] = edits;
		if (!out->fixes.n || !same_arguments(&fix, &out->fixes.v[out->fixes.n - 1]))
			PUSH(arena, out->fixes, fix);
	}
	return 0;
}
