#include "analysis/setup/intervals.h"

#include "core/base/number.h"

#include <json-c/json.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

/* The time, and at most two fields for the unit of aggregation, come before the count. */
enum { LAST_COUNT_FIELD = 3, LONGEST_LINE = 16384 };

static bool read_number(const char *text, double *out)
{
	const char *rest = text ? parse_real(text, out) : NULL;

	return rest && !*rest && *out >= 0;
}

static bool read_count(const char *text, double *out)
{
	*out = NAN;
	return (text && strncmp(text, "<not ", strlen("<not ")) == 0) || read_number(text, out);
}

static const char *member(const json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

/* The metric is cut off first, since perf writes `-nan` there, and older ones nothing at all. */
static bool read_json(struct arena *arena, const char *line, struct interval_row *row)
{
	const char *metric = strstr(line, ", \"metric-value\"");
	json_object *object = json_tokener_parse(
		metric ? arena_printf(arena, "%.*s}", (int)(metric - line), line) : line);
	const char *end = member(object, "interval"), *event = member(object, "event");
	const bool whole = end && event && parse_duration(end, NS_PER_S, &row->end_ns) &&
			   read_count(member(object, "counter-value"), &row->count) &&
			   read_number(member(object, "event-runtime"), &row->running_ns) &&
			   read_number(member(object, "pcnt-running"), &row->share);

	row->event = whole ? arena_strdup(arena, event) : NULL;
	json_object_put(object);
	return whole;
}

/* perf quotes nothing, so a separator between the slashes of an event is a part of it. */
static const char *field_end(const char *field, char separator)
{
	bool quoted = false, in_terms = false;
	const char *c = field;

	for (; *c && (*c != separator || quoted || in_terms); c++) {
		quoted ^= *c == '"';
		if (*c == '/' && !quoted)
			in_terms = !in_terms && c[1 + strcspn(c + 1, "/")] &&
				   memchr(c, '=', strcspn(c + 1, "/") + 1);
	}
	return c;
}

static int split_fields(struct arena *arena, const char *line, char separator, strings *out)
{
	for (const char *end = line; *end; line = end + 1) {
		char *field;

		end = field_end(line, separator);
		const size_t quotes = end - line > 1 && *line == '"' && end[-1] == '"';

		ALLOC(arena, field, (size_t)(end - line) + 1);
		memcpy(field, line + quotes, (size_t)(end - line) - 2 * quotes);
		char *after_digits = field + strspn(field, DIGITS);

		if (after_digits != field && *after_digits == ',') /* the locale's decimal mark */
			*after_digits = '.';
		PUSH(arena, *out, field);
	}
	return 0;
}

/* From `first` on: count, unit, event, [cgroup], [noise], running time and share. */
static bool read_fields(const strings *fields, size_t first, struct interval_row *row)
{
	double unused;

	if (first + 4 >= fields->n || !read_count(fields->v[first], &row->count) ||
	    read_count(fields->v[first + 1], &unused) || !*fields->v[first + 2])
		return false;
	row->event = fields->v[first + 2];
	for (size_t i = first + 3; i <= first + 5 && i + 2 < fields->n; i++)
		if (read_number(fields->v[i], &row->running_ns) && strchr(fields->v[i + 1], '.') &&
		    read_number(fields->v[i + 1], &row->share))
			return true;
	return false;
}

/* Returns 1 for a row. The separator is whatever follows the time. */
static int read_csv(struct arena *arena, const char *line, struct interval_row *row)
{
	const size_t time = strspn(line, DIGITS ".");
	strings fields = { 0 };

	if (!time || !line[time] || line[time] == ' ')
		return 0;
	TRY(split_fields(arena, line, line[time], &fields));
	if (!fields.n || !strchr(fields.v[0], '.') ||
	    !parse_duration(fields.v[0], NS_PER_S, &row->end_ns))
		return 0;
	for (size_t first = 1; first <= LAST_COUNT_FIELD; first++)
		if (read_fields(&fields, first, row))
			return 1;
	return 0;
}

int intervals_read(struct arena *arena, const char *name, const char *text, interval_rows *out)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";

	if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
		text += strlen(byte_order_mark);
	for (uint32_t number = 1; *text; number++) {
		struct interval_row row = { .place = { name, number, 1 } };
		struct arena scratch = { 0 };

		text += strspn(text, " \t");
		const char *line =
			arena_strndup(&scratch, text, MIN(strcspn(text, "\r\n"), LONGEST_LINE));
		const int found =
			arena_status(&scratch, *line == '{' ? read_json(&scratch, line, &row)
							    : read_csv(&scratch, line, &row));

		if (found > 0)
			row.event = arena_strdup(arena, row.event);
		arena_free(&scratch);
		TRY(found);
		row.share /= 100;
		if (found)
			PUSH(arena, *out, row);
		text += strcspn(text, "\n");
		text += *text == '\n';
	}
	return 0;
}
