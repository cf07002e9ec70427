/* A report's lines as they were typed: without what terminals, mailers and web pages add. */
#ifndef PMUSIM_HARNESS_TRIAGE_LINES_H
#define PMUSIM_HARNESS_TRIAGE_LINES_H

#include "core/base/arena.h"

#include <string.h>

/* A longer line is passed over. */
enum { MAX_LINE_BYTES = 65536 };

/* A copy of it can look ahead. */
struct lines {
	const char *next, *end;
	uint32_t number; /* of the line that was given last */
};

int lines_init(struct arena *arena, const char *bytes, size_t length, struct lines *out);

/* Without its quoting and outer blanks; NULL at the end. */
const char *lines_next(struct lines *lines);

#define DIGITS "0123456789"
#define BLANKS " \t"

/* What follows the prefix, or NULL if the text does not start with it. */
static inline const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* What follows the first `part` in any letter case, or NULL. */
static inline const char *past(const char *text, const char *part)
{
	const char *found = strcasestr(text, part);

	return found ? found + strlen(part) : NULL;
}

static inline const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Whether `list`, which has a space around each word, holds this one in any letter case. */
bool word_among(const char *word, size_t length, const char *list);

/* The value of "key : value" or "key = value" if the line starts with the key; else NULL. */
const char *line_value(const char *line, const char *key);

/* The text of a JSON member, or NULL. perf's own JSON is not always well formed. */
const char *line_member(struct arena *arena, const char *line, const char *key);

/* "1.5" or "1,5" of a unit in nanoseconds, at most a year. */
uint64_t line_time(const char *text, uint64_t unit_ns);

#endif
