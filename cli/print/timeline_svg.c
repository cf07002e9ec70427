/* Timelines as one SVG picture. It has its own white background, so it reads on any page. */
#include "cli/print/timeline.h"
#include "core/base/number.h"
#include "core/base/quote.h"

#include <string.h>

/* In pixels; a character of the monospace font is CHARACTER wide. */
enum {
	MARGIN = 16,
	LABEL_WIDTH = 84,
	ROW = 24,
	LINE = 18,
	CHARACTER = 8,
	NARROWEST_PICTURE = 720,
	LONGEST_LABEL = 44
};

struct canvas {
	struct text body;
	int width, y;
};

static void add_text(struct canvas *c, int x, int y, const char *style, const char *text)
{
	text_add(&c->body, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, style,
		 quote_xml(c->body.arena, text));
	c->width = MAX(c->width, x + CHARACTER * (int)strlen(text) + MARGIN);
}

static const char *shortened(struct arena *arena, const char *label)
{
	size_t length = LONGEST_LABEL - 3;

	if (strlen(label) <= LONGEST_LABEL)
		return label;
	while (length && (label[length] & 0xc0) == 0x80) /* not within a UTF-8 character */
		length--;
	return arena_printf(arena, "%.*s...", (int)length, label);
}

static int turn_width(const struct timeline *t)
{
	size_t longest = 6;

	for (size_t i = 0; i < t->actors.n; i++)
		longest = MAX(longest, MIN(strlen(t->actors.v[i].label), LONGEST_LABEL));
	return MAX((int)longest * CHARACTER + 12,
		   (NARROWEST_PICTURE - 2 * MARGIN - LABEL_WIDTH) / (int)t->turns);
}

static void draw_row(struct canvas *c, const struct timeline *t, size_t row, int width)
{
	static const char *const fills[] = { "#a6cee3", "#fdbf6f", "#b2df8a", "#cab2d6",
					     "#ffed8a", "#fbb4ae", "#8dd3c7", "#e5d8bd" };
	const size_t *cells = &t->cells[row * t->turns];
	struct arena *arena = c->body.arena;

	add_text(c, MARGIN, c->y + 16, " fill=\"#555\"",
		 counter_name(arena, (int)t->counters.v[row]));
	for (size_t turn = 0, end; turn < t->turns; turn = end) {
		const struct actor *actor =
			cells[turn] == SIZE_MAX ? NULL : &t->actors.v[cells[turn]];
		const char *fill =
			actor && !actor->pinned ? fills[actor->group % COUNT_OF(fills)] : "#c8c8c8";
		const int x = MARGIN + LABEL_WIDTH + (int)turn * width;

		for (end = turn + 1; end < t->turns && cells[end] == cells[turn];)
			end++;
		text_add(&c->body,
			 "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\" "
			 "fill=\"%s\"/>\n",
			 x, c->y, (int)(end - turn) * width - 2, ROW - 2, actor ? fill : "#f4f4f4");
		if (actor)
			add_text(c, x + 6, c->y + 16, "", shortened(arena, actor->label));
	}
	c->y += ROW;
}

static void draw_absent(struct canvas *c, const struct timeline *t)
{
	const size_t columns = (size_t)(c->width - 2 * MARGIN - LABEL_WIDTH) / CHARACTER;
	struct arena *arena = c->body.arena;

	if (t->absent.n)
		add_text(c, MARGIN, c->y + LINE, " fill=\"#b2182b\" font-weight=\"bold\"",
			 "never on");
	for (size_t i = 0; i < t->absent.n;) {
		struct text line = { .arena = arena };

		do {
			text_add(&line, "%s%s", shortened(arena, t->absent.v[i]),
				 i + 1 < t->absent.n ? ", " : "");
			i++;
		} while (i < t->absent.n && line.length + strlen(t->absent.v[i]) < columns);
		c->y += LINE;
		add_text(c, MARGIN + LABEL_WIDTH, c->y, " fill=\"#b2182b\"", text_get(&line));
	}
}

static void draw(struct canvas *c, const struct timeline *t)
{
	struct arena *arena = c->body.arena;
	const int width = turn_width(t);

	c->y += LINE;
	add_text(c, MARGIN, c->y, " font-weight=\"bold\"",
		 arena_printf(arena, "%s: %s", t->title,
			      t->cut_short ? "the first turns of a period"
					   : "one period of rotation"));
	c->y += LINE + 4;
	for (size_t turn = 0; turn < t->turns; turn++)
		add_text(c, MARGIN + LABEL_WIDTH + (int)turn * width, c->y, " fill=\"#555\"",
			 turn ? format_duration(arena, turn * t->interval_ns) : "0");
	c->y += 6;
	c->width = MAX(c->width, 2 * MARGIN + LABEL_WIDTH + (int)t->turns * width);
	for (size_t row = 0; row < t->counters.n; row++)
		draw_row(c, t, row, width);
	draw_absent(c, t);
	c->y += MARGIN;
}

void timelines_write_svg(struct arena *arena, FILE *out, const struct timeline *timelines,
			 size_t count)
{
	struct canvas c = { .body.arena = arena, .width = NARROWEST_PICTURE, .y = MARGIN / 2 };

	for (size_t i = 0; i < count; i++)
		draw(&c, &timelines[i]);
	if (!count) {
		add_text(&c, MARGIN, c.y + LINE, "", "No event uses a hardware counter.");
		c.y += LINE + MARGIN;
	}
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 "
		"0 %d %d\" "
		"font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"13\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n",
		c.width, c.y, c.width, c.y, text_get(&c.body));
}
