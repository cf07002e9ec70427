/* Results as text, TAP, JUnit XML and JSON. */
#include "core/base/quote.h"
#include "harness/scenario/runner.h"

#include <string.h>

const char *const result_formats[] = { "text", "tap", "junit", "json", NULL };

size_t results_count(const results *all, enum verdict_of_run verdict)
{
	size_t count = 0;

	for (size_t i = 0; i < all->n; i++)
		count += all->v[i].verdict == verdict;
	return count;
}

static const char *failure_line(struct arena *arena, const struct failure *f)
{
	return quote_line(arena, arena_printf(arena, "%s:%u:%u: %s: %s: expected %s, got %s",
					      f->place.file, f->place.line, f->place.column,
					      f->step, f->what, f->expected, f->actual));
}

/* A cause is told once, after the last of the failures that share it. */
static const char *failure_lines(struct arena *arena, const struct result *result,
				 const char *indent)
{
	struct text text = { .arena = arena };

	for (size_t i = 0; i < result->nr_failures; i++) {
		const struct failure *f = &result->failures[i];

		text_add(&text, "%s%s\n", indent, failure_line(arena, f));
		if (f->cause && (i + 1 == result->nr_failures || !f[1].cause ||
				 strcmp(f->cause, f[1].cause) != 0))
			text_add(&text, "%s  cause (%s): %s\n", indent, f->reason,
				 quote_line(arena, f->cause));
	}
	return text_get(&text);
}

void result_print_text(struct arena *arena, FILE *out, const struct result *result, bool verbose)
{
	const char *name = quote_line(arena, result->scenario->name);

	if (result->verdict == RUN_FAILED)
		fprintf(out, "FAIL %s\n%s", name, failure_lines(arena, result, "  "));
	else if (result->verdict == RUN_SKIPPED)
		fprintf(out, "SKIP %s: %s\n", name, quote_line(arena, result->skip));
	else if (verbose)
		fprintf(out, "ok   %s\n", name);
}

/* In TAP, a '#' in a description would start a directive. */
static const char *quote_tap(struct arena *arena, const char *text)
{
	struct text out = { .arena = arena };

	for (const char *c = quote_line(arena, text); *c; c++)
		text_add(&out, "%s%c", *c == '#' || *c == '\\' ? "\\" : "", *c);
	return text_get(&out);
}

static void print_tap(struct arena *arena, FILE *out, const results *all)
{
	fprintf(out, "TAP version 13\n1..%zu\n", all->n);
	for (size_t i = 0; i < all->n; i++) {
		const struct result *result = &all->v[i];

		fprintf(out, "%sok %zu - %s%s%s\n%s", result->verdict == RUN_FAILED ? "not " : "",
			i + 1, quote_tap(arena, result->scenario->name),
			result->skip ? " # SKIP " : "",
			result->skip ? quote_line(arena, result->skip) : "",
			failure_lines(arena, result, "# "));
	}
}

static void print_junit(struct arena *arena, FILE *out, const results *all)
{
	const char *counts = arena_printf(
		arena, "tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\"", all->n,
		results_count(all, RUN_FAILED), results_count(all, RUN_SKIPPED));

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite "
		"name=\"pmusim\" %s>\n",
		counts, counts);
	for (size_t i = 0; i < all->n; i++) {
		const struct result *result = &all->v[i];
		const struct place place = result->scenario->node->place;
		const char *file = quote_xml(arena, place.file);

		fprintf(out, "    <testcase name=\"%s\" classname=\"%s\" file=\"%s\" line=\"%u\"",
			quote_xml(arena, result->scenario->name), file, file, place.line);
		if (result->verdict == RUN_PASSED)
			fputs("/>\n", out);
		else if (result->verdict == RUN_SKIPPED)
			fprintf(out, ">\n      <skipped message=\"%s\"/>\n    </testcase>\n",
				quote_xml(arena, result->skip));
		else
			fprintf(out,
				">\n      <failure message=\"%s\">%s</failure>\n    </testcase>\n",
				quote_xml(arena, failure_line(arena, result->failures)),
				quote_xml(arena, failure_lines(arena, result, "")));
	}
	fputs("  </testsuite>\n</testsuites>\n", out);
}

static void print_json(struct arena *arena, FILE *out, const results *all)
{
	static const char *const verdicts[] = { "passed", "failed", "skipped" };

	fprintf(out, "{\"passed\": %zu, \"failed\": %zu, \"skipped\": %zu, \"scenarios\": [",
		results_count(all, RUN_PASSED), results_count(all, RUN_FAILED),
		results_count(all, RUN_SKIPPED));
	for (size_t i = 0; i < all->n; i++) {
		const struct result *result = &all->v[i];
		const struct place place = result->scenario->node->place;

		fprintf(out,
			"%s\n  {\"name\": %s, \"file\": %s, \"line\": %u, \"status\": \"%s\", "
			"\"skip_reason\": %s, \"failures\": [",
			i ? "," : "", quote_json(arena, result->scenario->name),
			quote_json(arena, place.file), place.line, verdicts[result->verdict],
			quote_json(arena, result->skip));
		for (size_t j = 0; j < result->nr_failures; j++) {
			const struct failure *f = &result->failures[j];

			fprintf(out,
				"%s\n    {\"file\": %s, \"line\": %u, \"column\": %u, \"step\": "
				"%s, \"what\": %s, \"expected\": %s, \"actual\": %s, \"reason\": "
				"%s, \"cause\": %s}",
				j ? "," : "", quote_json(arena, f->place.file), f->place.line,
				f->place.column, quote_json(arena, f->step),
				quote_json(arena, f->what), quote_json(arena, f->expected),
				quote_json(arena, f->actual), quote_json(arena, f->reason),
				quote_json(arena, f->cause));
		}
		fputs("]}", out);
	}
	fputs("\n]}\n", out);
}

int results_print(FILE *out, const results *all, enum result_format format)
{
	struct arena arena = { 0 };

	if (format == FORMAT_TAP)
		print_tap(&arena, out, all);
	else if (format == FORMAT_JUNIT)
		print_junit(&arena, out, all);
	else if (format == FORMAT_JSON)
		print_json(&arena, out, all);
	else
		fprintf(out, "%zu passed, %zu failed, %zu skipped\n",
			results_count(all, RUN_PASSED), results_count(all, RUN_FAILED),
			results_count(all, RUN_SKIPPED));
	const int err = arena_status(&arena, 0);

	arena_free(&arena);
	return err;
}
