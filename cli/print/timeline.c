/* Timelines for a terminal. */
#include "cli/print/timeline.h"

#include "core/base/number.h"
#include "core/base/quote.h"

#include <string.h>

enum { TERMINAL_COLUMNS = 100, LABEL_COLUMNS = 13 };

static const char *short_name(struct arena *arena, size_t actor)
{
	return actor < 26 ? arena_printf(arena, "%c", (int)('A' + actor))
			  : arena_printf(arena, "%s%c", short_name(arena, actor / 26 - 1),
					 (int)('A' + actor % 26));
}

static void print_cell(FILE *out, const struct actor *actor, const char *text, int width,
		       bool colour)
{
	static const int backgrounds[] = { 153, 216, 157, 183, 229, 217, 159, 187 };

	if (colour && actor)
		fprintf(out, "\033[30;48;5;%dm%-*s\033[m",
			actor->pinned ? 250 : backgrounds[actor->group % COUNT_OF(backgrounds)],
			width, text);
	else
		fprintf(out, "%-*s", width, text);
}

static int widest_label(const struct timeline *t)
{
	size_t widest = 4;

	for (size_t i = 0; i < t->actors.n; i++)
		widest = MAX(widest, strlen(t->actors.v[i].label));
	return (int)widest;
}

void timeline_print(struct arena *arena, FILE *out, const struct timeline *t, bool colour)
{
	const int room = (TERMINAL_COLUMNS - LABEL_COLUMNS) / (int)t->turns - 1;
	const bool named = widest_label(t) <= room;
	const int width = named ? widest_label(t) : 2;
	const size_t turns = MIN(t->turns, (size_t)(TERMINAL_COLUMNS - LABEL_COLUMNS) / 3);
	const char *interval = format_duration(arena, t->interval_ns);

	if (t->turns == 1)
		fprintf(out, "Counters of %s, where nothing changes:\n",
			quote_line(arena, t->title));
	else
		fprintf(out, "Counters of %s, %s %zu turns of %s:\n", quote_line(arena, t->title),
			t->cut_short || turns < t->turns ? "the first" : "one period of", turns,
			interval);
	for (size_t row = 0; row < t->counters.n; row++) {
		fprintf(out, "  %-*s", LABEL_COLUMNS - 3,
			counter_name(arena, (int)t->counters.v[row]));
		for (size_t turn = 0; turn < turns; turn++) {
			const size_t cell = t->cells[row * t->turns + turn];
			const struct actor *actor = cell == SIZE_MAX ? NULL : &t->actors.v[cell];
			const char *text = actor && named ? quote_line(arena, actor->label)
							  : short_name(arena, actor ? cell : 0);

			fputc(' ', out);
			print_cell(out, actor, actor ? text : ".",
				   turn + 1 < turns || (colour && actor) ? width : 0, colour);
		}
		fputc('\n', out);
	}
	for (size_t i = 0; !named && i < t->actors.n; i++) {
		fputs("    ", out);
		print_cell(out, &t->actors.v[i], short_name(arena, i), 2, colour);
		fprintf(out, " %s%s\n", quote_line(arena, t->actors.v[i].label),
			t->actors.v[i].pinned ? " (pinned)" : "");
	}
	for (size_t i = 0; i < t->absent.n; i++)
		fprintf(out, "%s%s%s",
			i ? ", " : "  never on:  ", quote_line(arena, t->absent.v[i]),
			i + 1 == t->absent.n ? "\n" : "");
}
