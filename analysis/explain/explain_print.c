/* An explanation as text or JSON. */
#include "analysis/explain/explain.h"
#include "core/base/quote.h"

#include <ctype.h>
#include <string.h>

enum { TEXT_COLUMNS = 96, WIDEST_NAME = 48 };

static void print_wrapped(FILE *out, const char *text, int indent)
{
	while (*text) {
		size_t length = strlen(text);

		if (length > (size_t)(TEXT_COLUMNS - indent)) {
			length = (size_t)(TEXT_COLUMNS - indent);
			while (length && text[length] != ' ')
				length--;
			length = length ? length : strcspn(text, " ");
		}
		fprintf(out, "%*s%.*s\n", indent, "", (int)length, text);
		text += length + (text[length] == ' ');
	}
}

static const char *as_sentence(struct arena *arena, const char *text)
{
	return *text ? arena_printf(arena, "%c%s", toupper((unsigned char)text[0]),
				    quote_line(arena, text + 1))
		     : "";
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static void print_event(struct arena *arena, FILE *out, const struct explained *e, int width,
			bool colour)
{
	static const int colours[] = { 32, 33, 31, 31 };
	const bool tinted = colour && !e->excused;

	fprintf(out, "  %-*s  %s%-11s%s %5.1f%%", width, quote_line(arena, e->event),
		tinted ? arena_printf(arena, "\033[%dm", colours[e->cause.fate]) : "",
		fate_names[e->cause.fate], tinted ? "\033[m" : "", 100 * e->cause.share);
	if (e->cause.reason)
		fprintf(out, "  %s%s", reason_names[e->cause.reason],
			e->excused ? ", but it counts on the other kind of core" : "");
	if (e->selects && strcmp(e->selects, e->event) != 0)
		fprintf(out, "  [%s]", quote_line(arena, e->selects));
	fputc('\n', out);
}

/* Neighbours that take turns for the same reason share the first one's sentence. */
static bool shares_cause(const struct explained *a, const struct explained *b)
{
	return same_text(a->scenario, b->scenario) && a->cause.fate == b->cause.fate &&
	       a->cause.reason == b->cause.reason &&
	       (a->cause.fate == FATE_MULTIPLEXED || strcmp(a->cause.text, b->cause.text) == 0);
}

static void print_events(struct arena *arena, FILE *out, const struct explanation *x, bool colour)
{
	const struct explained *events = x->events.v;
	size_t width = 0;

	for (size_t i = 0; i < x->events.n; i++)
		width = MAX(width, MIN(strlen(events[i].event), WIDEST_NAME));
	for (size_t first = 0, i = 0; first < x->events.n; first = i) {
		if (events[first].scenario &&
		    (!first || !same_text(events[first].scenario, events[first - 1].scenario)))
			fprintf(out, "%s%s\n", first ? "\n" : "",
				quote_line(arena, events[first].scenario));
		for (; i < x->events.n && shares_cause(&events[first], &events[i]); i++)
			print_event(arena, out, &events[i], (int)width, colour);
		if (!events[first].excused)
			print_wrapped(out, as_sentence(arena, events[first].cause.text), 6);
	}
}

static void print_fixes(struct arena *arena, FILE *out, const struct explanation *x)
{
	if (x->fixes.n)
		fprintf(out, "\n%s, each tried on the simulator:\n",
			explanation_has_failure(x) ? "Fixes" : "To multiplex less");
	for (size_t i = 0; i < x->fixes.n; i++) {
		const struct fix *fix = &x->fixes.v[i];

		fprintf(out, "  %zu. %s (every event runs %s%.0f%% of the time)\n", i + 1,
			quote_line(arena, fix->description),
			fix->worst_share < 0.995 ? "at least " : "", 100 * fix->worst_share);
		if (fix->before)
			fprintf(out, "     %s\n", fix->before);
		if (fix->args.n)
			fprintf(out, "     pmusim stat %s\n",
				quote_command(arena, fix->args.v, fix->args.n));
	}
}

static int finish(struct arena *arena)
{
	const int err = arena_status(arena, 0);

	arena_free(arena);
	return err;
}

int explanation_print(FILE *out, const struct explanation *x, bool colour)
{
	struct arena arena = { 0 };

	print_events(&arena, out, x, colour);
	for (size_t i = 0; i < x->timelines.n; i++) {
		fputc('\n', out);
		timeline_print(&arena, out, &x->timelines.v[i], colour);
	}
	print_fixes(&arena, out, x);
	return finish(&arena);
}

int explanation_print_json(FILE *out, const struct explanation *x)
{
	struct arena arena = { 0 }, *a = &arena;

	fputs("{\"events\": [", out);
	for (size_t i = 0; i < x->events.n; i++) {
		const struct explained *e = &x->events.v[i];

		fprintf(out,
			"%s\n  {\"event\": %s, \"status\": \"%s\", \"running\": %.9g, \"reason\": "
			"%s, \"cause\": %s, \"selects\": %s, \"scenario\": %s}",
			i ? "," : "", quote_json(a, e->event), fate_names[e->cause.fate],
			e->cause.share,
			quote_json(a, e->cause.reason ? reason_names[e->cause.reason] : NULL),
			quote_json(a, e->cause.reason ? as_sentence(a, e->cause.text) : NULL),
			quote_json(a, e->selects), quote_json(a, e->scenario));
	}
	fputs("\n], \"fixes\": [", out);
	for (size_t i = 0; i < x->fixes.n; i++) {
		const struct fix *fix = &x->fixes.v[i];

		fprintf(out, "%s\n  {\"description\": %s, \"args\": %s", i ? "," : "",
			quote_json(a, fix->description), fix->args.n ? "[" : "null");
		for (size_t j = 0; j < fix->args.n; j++)
			fprintf(out, "%s%s", quote_json(a, fix->args.v[j]),
				j + 1 < fix->args.n ? ", " : "]");
		fprintf(out, ", \"before\": %s, \"worst_running\": %.9g}",
			quote_json(a, fix->before), fix->worst_share);
	}
	fputs("\n]}\n", out);
	return finish(a);
}
