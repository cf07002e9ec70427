#include "analysis/explain/edit.h"

#include "analysis/plan/plan.h"
#include "core/base/number.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool has(const struct editor *e, enum edit edit)
{
	return e->edits & BIT(edit);
}

static bool in_table(const struct option_spec *table, const struct option_spec *spec)
{
	while (table->name && table != spec)
		table++;
	return table->name;
}

static bool is_one_of(const struct given_option *option, const char *const *names)
{
	while (*names && !option_is(option, *names))
		names++;
	return *names;
}

static int add_option(struct arena *arena, strings *out, const struct given_option *option)
{
	const char *spelling = option_spelling(arena, option->spec),
		   *argument = option->spec->argument;

	if (argument && argument[0] == '[' && *option->value)
		spelling = arena_printf(arena, "%s=%s", spelling, option->value);
	PUSH(arena, *out, spelling);
	if (argument && argument[0] != '[')
		PUSH(arena, *out, arena_strdup(arena, option->value));
	return 0;
}

static int add_command(struct arena *arena, strings *out, const char *const *command)
{
	if (command)
		PUSH(arena, *out, "--");
	for (; command && *command; command++)
		PUSH(arena, *out, arena_strdup(arena, *command));
	return arena_status(arena, 0);
}

int request_arguments(struct arena *arena, const struct request *request, strings *out)
{
	for (size_t i = 0; i < request->options.given.n; i++) {
		const struct given_option *option = &request->options.given.v[i];

		if (in_table(machine_options, option->spec) || in_table(stat_options, option->spec))
			TRY(add_option(arena, out, option));
	}
	TRY(add_command(arena, out, request->command));
	/* Without the dashes, a word that the shell split off an event list is still recognised. */
	for (size_t i = out->n - request->options.words.n;
	     request->command && !request->options.dashes && i <= out->n; i++)
		out->v[i - 1] = i < out->n ? out->v[i] : NULL;
	out->n -= request->command && !request->options.dashes;
	return 0;
}

static bool sets(const struct given_option *option, const char *key)
{
	const char *text = option->value + strspn(option->value, " ");

	return option_is(option, "set") && strncasecmp(text, key, strlen(key)) == 0 &&
	       strchr("= ", text[strlen(key)]);
}

static int add_setting(const struct editor *e, struct options *out, const char *assignment)
{
	const struct option_spec *spec = machine_options;

	while (strcmp(spec->name, "set") != 0)
		spec++;
	PUSH(e->arena, out->given, (struct given_option){ spec, assignment });
	return 0;
}

int edit_machine_options(const struct editor *e, struct options *out)
{
	const struct options *given = &e->original->request.options;
	bool rivals_remain = true;

	*out = (struct options){ 0 };
	for (size_t i = 0; i < given->given.n; i++) {
		const struct given_option *option = &given->given.v[i];

		if (has(e, EDIT_RIVALS) &&
		    (option_is(option, "rival") || option_is(option, "workload") ||
		     sets(option, "rivals"))) {
			rivals_remain = strpbrk(
				options_get(given, "machine") ? options_get(given, "machine") : "",
				"/.");
			continue;
		}
		if (in_table(machine_options, option->spec) &&
		    !(has(e, EDIT_WATCHDOG) && sets(option, "nmi_watchdog")) &&
		    !(has(e, EDIT_PRIVILEGE) && sets(option, "paranoid")))
			PUSH(e->arena, out->given, *option);
	}
	if (has(e, EDIT_WATCHDOG))
		TRY(add_setting(e, out, "nmi_watchdog=0"));
	if (has(e, EDIT_PRIVILEGE))
		TRY(add_setting(e, out, "paranoid=0"));
	return has(e, EDIT_RIVALS) && rivals_remain ? add_setting(e, out, "rivals=null") : 0;
}

/* `letters` less those of `drop`, with each of `more` that it lacks. */
static const char *merge_letters(struct arena *arena, const char *letters, const char *more,
				 const char *drop)
{
	struct text out = { .arena = arena };

	for (const char *c = arena_printf(arena, "%s%s", letters, more); *c; c++)
		if (!strchr(drop, *c) && (*c == 'p' || !strchr(text_get(&out), *c)))
			text_add(&out, "%c", *c);
	return text_get(&out);
}

/* Of an item that is on both kinds of core, a topdown metric event for choice. */
static const struct event *event_of(const struct event_list *list, size_t item)
{
	const struct event *found = NULL;

	for (size_t i = 0; i < list->events.n; i++)
		if (list->events.v[i].item == item &&
		    (!found || event_is_topdown_metric(&list->events.v[i])))
			found = &list->events.v[i];
	return found;
}

static bool loses_levels(const struct editor *e, size_t item)
{
	return has(e, EDIT_LEVELS) &&
	       event_lacks_levels(event_of(&e->original->selection.list, item));
}

static bool leaves_group(const struct editor *e, size_t item)
{
	return (has(e, EDIT_REGROUP) && e->unsupported[item]) || loses_levels(e, item);
}

static const char *spell(const struct editor *e, size_t index, bool loose)
{
	const struct item *item = &e->original->selection.list.items.v[index];
	const char *drop = arena_printf(e->arena, "Ww%s%s", has(e, EDIT_UNPIN) ? "DdeE" : "",
					loses_levels(e, index) ? "uUkKhHGgIi" : "");
	const char *letters =
		merge_letters(e->arena, item->modifiers, loose ? item->set_modifiers : "", drop);

	return strcmp(letters, item->modifiers) == 0 ? item->text
						     : item_spell(e->arena, item, letters);
}

/* A topdown metric event can never stand alone, so splitting gives each a `slots` of its own. */
static void add_loose(const struct editor *e, struct text *out, size_t i)
{
	const struct event_list *list = &e->original->selection.list;
	const struct event *event = event_of(list, i);
	const char *text = spell(e, i, true);

	if (event && event_is_topdown_metric(event) && !e->unsupported[i])
		text_add(out, "{%s/slots/,%s},", event->pmu->name, text);
	else if (event &&
		 event_is_slots(event)) /* braces keep perf from gathering it with others */
		text_add(out, "{%s,dummy},", text);
	else
		text_add(out, "%s,", text);
}

/* The first `count` items as an -e list. What no fix can help is moved out of its group. */
static const char *write_items(const struct editor *e, size_t count)
{
	const struct item *items = e->original->selection.list.items.v;
	struct text out = { .arena = e->arena };

	for (size_t first = 0, end; first < count; first = end) {
		const bool keep = items[first].braced && !has(e, EDIT_SPLIT);
		size_t inside = 0;

		for (end = first; end < count && items[end].set == items[first].set; end++)
			if (keep && !leaves_group(e, end))
				text_add(&out, "%s%s", inside++ ? "," : "{", spell(e, end, false));
		if (inside) {
			const char *letters = merge_letters(e->arena, items[first].set_modifiers,
							    has(e, EDIT_WEAK) ? "W" : "",
							    has(e, EDIT_UNPIN) ? "DdeE" : "");

			text_add(&out, "}%s%s,", *letters ? ":" : "", letters);
		}
		for (size_t i = first; i < end; i++) {
			if (has(e, EDIT_SPLIT))
				add_loose(e, &out, i);
			else if (!keep || leaves_group(e, i))
				text_add(&out, "%s,", spell(e, i, true));
		}
	}
	return arena_strndup(e->arena, text_get(&out), out.length - (out.length > 0));
}

static int add_events(const struct editor *e, strings *out, struct diag *diag)
{
	const struct selection *selection = &e->original->selection;
	const bool has_metrics = options_get(&e->original->request.options, "metrics") ||
				 options_get(&e->original->request.options, "topdown");
	const char *list = write_items(e, selection->written_items);

	if (has(e, EDIT_REGROUP) && *list)
		TRY(plan_regroup(e->arena, e->catalog, list,
				 has(e, EDIT_TASK_CPU) ? e->task_cpu
						       : e->original->request.task_cpu,
				 &list, diag));
	if (*list) {
		PUSH(e->arena, *out, "-e");
		PUSH(e->arena, *out, list);
	}
	if (has_metrics && e->edits & (BIT(EDIT_REGROUP) | BIT(EDIT_SPLIT)))
		PUSH(e->arena, *out, "--metric-no-group");
	return 0;
}

/* Long enough for every group to come to the front of its queue several times. */
static uint64_t longer_duration(const struct editor *e)
{
	const struct event_list *list = &e->original->selection.list;
	uint64_t interval = 0;

	for (size_t i = 0; i < list->events.n; i++)
		interval = MAX(interval,
			       list->events.v[i].pmu ? list->events.v[i].pmu->mux_interval_ns : 0);
	return (2 * interval * list->events.n / NS_PER_S + 1) * NS_PER_S;
}

static bool is_dropped(const struct editor *e, const struct given_option *option)
{
	if (is_one_of(option, WORDS("event", "pfm-events")))
		return e->edits & LIST_EDITS;
	if (is_one_of(option, WORDS("all-user", "all-kernel")))
		return has(e, EDIT_LEVELS);
	if (is_one_of(option, WORDS("duration", "timeout", "interval-count", "delay")))
		return has(e, EDIT_LONGER);
	if (is_one_of(option, WORDS("pid", "tid", "cpu", "all-cpus", "per-thread")))
		return has(e, EDIT_ALL_CPUS);
	return !in_table(stat_options, option->spec) ||
	       (option_is(option, "task-cpu") && has(e, EDIT_TASK_CPU));
}

int edit_arguments(const struct editor *e, strings *out, struct diag *diag)
{
	const struct request *request = &e->original->request;
	struct arena *arena = e->arena;
	struct options machine;

	TRY(edit_machine_options(e, &machine));
	for (size_t i = 0; i < machine.given.n; i++)
		TRY(add_option(arena, out, &machine.given.v[i]));
	/* A longer run adds a task, which must not change what is counted. */
	if (has(e, EDIT_ALL_CPUS) || (has(e, EDIT_LONGER) && e->original->selection.cpu_wide &&
				      !request->all_cpus && !request->cpu_list))
		PUSH(arena, *out, "-a");
	if (e->edits & LIST_EDITS)
		TRY(add_events(e, out, diag));
	for (size_t i = 0; i < request->options.given.n; i++)
		if (!is_dropped(e, &request->options.given.v[i]))
			TRY(add_option(arena, out, &request->options.given.v[i]));
	if (has(e, EDIT_TASK_CPU)) {
		PUSH(arena, *out, "--task-cpu");
		PUSH(arena, *out, arena_printf(arena, "%d", e->task_cpu));
	}
	if (!has(e, EDIT_LONGER))
		return add_command(arena, out, request->command);
	PUSH(arena, *out, "--duration");
	PUSH(arena, *out, format_duration(arena, longer_duration(e)));
	return arena_status(arena, 0);
}

const char *edit_describe(const struct editor *e)
{
	const char *const phrases[NR_EDITS] = {
		"make the groups weak, so that perf splits one that is refused",
		e->original->selection.written_items ? "regroup the events"
						     : "do not group the metrics' events",
		"split the groups, so that the events take turns",
		"drop the u and k modifiers where the PMU takes none",
		"measure a task that is busy for longer",
		arena_printf(e->arena, "run the task on CPU %d", e->task_cpu),
		"drop the pinned and exclusive modifiers",
		"count on all CPUs",
		"turn the NMI watchdog off",
		"stop the PMU's other users",
		"lower perf_event_paranoid to 0",
	};
	struct text text = { .arena = e->arena };

	for (enum edit edit = 0; edit < NR_EDITS; edit++)
		if (has(e, edit))
			text_add(&text, "%s%s", text.length ? ", and " : "", phrases[edit]);
	if (text.bytes)
		text.bytes[0] = (char)(text.bytes[0] & ~0x20);
	return text_get(&text);
}
