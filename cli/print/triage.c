#include "cli/print/triage.h"

#include "cli/print/explanation.h"
#include "core/base/number.h"
#include "core/base/quote.h"

#include <string.h>
#include <strings.h>

enum { WIDEST_SUBJECT = 56, MOST_AGREEING_ROWS = 40 };

static void print_list(struct arena *arena, FILE *out, const char *heading, const strings *items,
		       bool prose)
{
	if (items->n)
		fprintf(out, "%s\n", heading);
	for (size_t i = 0; i < items->n; i++) {
		if (prose)
			explanation_print_wrapped(out, quote_line(arena, items->v[i]), 2, 4);
		else
			fprintf(out, "  %s\n", quote_line(arena, items->v[i]));
	}
}

static void print_pairings(struct arena *arena, FILE *out, const struct triage_trial *trial)
{
	size_t width = 0, agreeing = 0;

	for (size_t i = 0; i < trial->pairings.n; i++)
		if (!trial->pairings.v[i].routine)
			width = MAX(width,
				    MIN(strlen(trial->pairings.v[i].subject), WIDEST_SUBJECT));
	if (width)
		fprintf(out, "\n  %-*s  %15s  %15s\n", (int)width, "", "REPORTED", "SIMULATED");
	for (size_t i = 0; i < trial->pairings.n; i++) {
		const struct pairing *p = &trial->pairings.v[i];

		if (!p->routine && (!p->agrees || ++agreeing <= MOST_AGREEING_ROWS))
			fprintf(out, "  %-*s  %15s  %15s%s\n", (int)width,
				quote_line(arena, p->subject), p->told.text, p->simulated.text,
				p->agrees ? "" : "  differs");
	}
	if (agreeing > MOST_AGREEING_ROWS)
		fprintf(out, "  and %zu more that agree\n", agreeing - MOST_AGREEING_ROWS);
}

static int print_run(struct arena *arena, FILE *out, const struct triaged_run *run, bool colour)
{
	static const char *const verdicts[] = { "The text shows no outcome. This would be it",
						"Reproduced", "Not reproduced" };

	print_list(arena, out, "Read:", &run->read, false);
	print_list(arena, out, "Assumed:", &run->assumed, true);
	print_pairings(arena, out, &run->trial);
	fprintf(out, "\n%s on %s, Linux %s%s\n", verdicts[run->verdict],
		quote_line(arena, run->machine), run->kernel,
		run->verdict == TRIAGE_DIFFERS ? "." : ":");
	if (run->verdict != TRIAGE_DIFFERS) {
		struct explanation x = run->explanation;

		x.timelines.n = 0;
		ALLOC(arena, x.events.v, x.events.n);
		for (size_t i = 0; i < x.events.n; i++) {
			x.events.v[i] = run->explanation.events.v[i];
			x.events.v[i].scenario = NULL;
		}
		return explanation_print(out, &x, colour);
	}
	if (!run->suggestions.n)
		fputs("Nothing that was tried gives the report's outcome.\n", out);
	print_list(arena, out, "What would give the report's outcome:", &run->suggestions, true);
	print_list(arena, out, "Ask the reporter for the output of:", &run->questions, false);
	return 0;
}

int triage_print(struct arena *arena, FILE *out, const struct triage *triage, bool colour)
{
	for (size_t i = 0; i < triage->runs.n; i++) {
		if (triage->runs.n > 1)
			fprintf(out, "%s== Run %zu of %zu ==\n", i ? "\n" : "", i + 1,
				triage->runs.n);
		TRY(print_run(arena, out, &triage->runs.v[i], colour));
	}
	return arena_status(arena, 0);
}

static void add_setting(struct arena *arena, struct json *settings, const char *assignment)
{
	const char *key = arena_strndup(arena, assignment, strcspn(assignment, "=")),
		   *value = assignment + strlen(key) + (assignment[strlen(key)] == '=');
	uint64_t number;

	if (strcasecmp(value, "true") == 0 || strcasecmp(value, "false") == 0)
		json_add_bool(settings, key, (*value | 0x20) == 't');
	else if (parse_u64(value + (*value == '-'), &number) && number <= INT32_MAX)
		json_add_int(settings, key, *value == '-' ? -(int64_t)number : (int64_t)number);
	else
		json_add_string(settings, key, strcasecmp(value, "null") == 0 ? NULL : value);
}

static void add_machine(struct arena *arena, struct json *object, const struct triaged_run *run)
{
	json_add_string(object, "machine", run->recorded_relative);
	json_add_string(object, "simulated_machine", run->machine);
	json_add_string(object, "kernel", run->kernel);
	struct json *settings = json_add_object(object, "settings");

	for (size_t i = 0; i < run->settings.n; i++)
		add_setting(arena, settings, run->settings.v[i]);
	json_add_strings(object, "read", run->read.v, run->read.n);
	json_add_strings(object, "assumed", run->assumed.v, run->assumed.n);
	json_add_strings(object, "suggestions", run->suggestions.v, run->suggestions.n);
	json_add_strings(object, "ask_for", run->questions.v, run->questions.n);
}

static void add_run(struct arena *arena, struct json *object, const struct triaged_run *run)
{
	json_add_int(object, "line", run->told->line);
	json_add_string(object, "command", run->told->command);
	json_add_string(object, "verdict", triage_verdict_names[run->verdict]);
	add_machine(arena, object, run);
	struct json *rows = json_add_array(object, "compared");

	for (size_t i = 0; i < run->trial.pairings.n; i++) {
		const struct pairing *p = &run->trial.pairings.v[i];
		struct json *row = json_add_object(rows, NULL);

		json_add_string(row, "subject", p->subject);
		json_add_string(row, "reported", p->told.text);
		json_add_string(row, "simulated", p->simulated.text);
		json_add_bool(row, "agrees", p->agrees);
	}
	explanation_json(arena, object, &run->explanation);
}

int triage_print_json(struct arena *arena, FILE *out, const struct triage *triage)
{
	struct json *root = json_new_object(arena);
	const struct triaged_run *telling = triage->runs.v;
	struct explanation all = { 0 };

	while (telling->verdict != triage->verdict)
		telling++;
	for (size_t r = 0; r < triage->runs.n; r++) {
		const struct explanation *x = &triage->runs.v[r].explanation;

		for (size_t i = 0; i < x->events.n; i++)
			PUSH(arena, all.events, x->events.v[i]);
		for (size_t i = 0; i < x->fixes.n; i++)
			PUSH(arena, all.fixes, x->fixes.v[i]);
		for (size_t i = 0; i < x->kernels.n; i++)
			PUSH(arena, all.kernels, x->kernels.v[i]);
	}
	json_add_string(root, "verdict", triage_verdict_names[triage->verdict]);
	add_machine(arena, root, telling);
	explanation_json(arena, root, &all);
	struct json *runs = json_add_array(root, "runs");

	for (size_t i = 0; i < triage->runs.n; i++)
		add_run(arena, json_add_object(runs, NULL), &triage->runs.v[i]);
	json_add_strings(root, "left_out", triage->left_out.v, triage->left_out.n);
	const char *text = json_text(root, JSON_INDENTED);

	TRY(arena_status(arena, 0));
	fprintf(out, "%s\n", text);
	return 0;
}
