/* What perf stat prints: rows as a table, CSV or JSON, the times below them, and its refusals. */
#include "core/abi/generic.h"
#include "core/base/number.h"
#include "harness/triage/reader.h"

#include <ctype.h>
#include <stdlib.h>

#define UNITS " msec ns us usec sec Joules MiB MB KiB KB GB Bytes B mWatts Watts C MHz M "

enum { MAX_FIELDS = 64, STAMP_DECIMALS = 9 };

/* One printed row. Its texts are in the scratch arena. */
struct printed_row {
	const char *stamp, *where, *value, *unit, *event;
	double share;
	uint64_t running_ns;
	bool labelled; /* words of the reporter's stand before it */
	bool no_cpus; /* older versions print such rows where an uncore event has no place */
};

static bool is_number(const char *word)
{
	return is_digit(*word) && !word[strspn(word, DIGITS ".,'")];
}

/* join_markers() has made one word of each. */
static bool is_marker(const char *word)
{
	return strcmp(word, "<not-counted>") == 0 || strcmp(word, "<not-supported>") == 0;
}

static const char *join_markers(struct arena *arena, const char *line)
{
	const char *marker = strstr(line, "<not ");

	return marker ? arena_printf(arena, "%.*s<not-%s", (int)(marker - line), line, marker + 5)
		      : line;
}

static bool is_unit(const char *word)
{
	return word_among(word, strlen(word), UNITS);
}

static bool is_stamp(const char *word)
{
	const char *point = word + strspn(word, DIGITS);

	return point > word && (*point == '.' || *point == ',') &&
	       strspn(point + 1, DIGITS) == STAMP_DECIMALS && !point[1 + STAMP_DECIMALS];
}

/* CPU3, S0-D0-C1, N0 and their kin. */
static bool names_cpus(const char *word)
{
	const char *number = after(word, "CPU") ? word + 3 : word + (*word == 'S' || *word == 'N');

	return number > word && is_digit(*number);
}

static bool names_thread(const char *word)
{
	const char *dash = strrchr(word, '-');

	return dash && dash > word && is_digit(dash[1]) && is_number(dash + 1);
}

static bool could_be_event(const char *word)
{
	return isalpha((unsigned char)*word) && !strpbrk(word, "\"'`;!<>{}") &&
	       !strchr(".,:", word[strlen(word) - 1]);
}

/* Outside a table, a number and a word are a row only if the word could be nothing else. */
static bool is_surely_event(struct arena *scratch, const char *word)
{
	uint64_t config;
	uint32_t type;

	return generic_lookup(arena_strndup(scratch, word, strcspn(word, ":")), &type, &config) ||
	       (strchr(word, '_') && strchr(word, '.')) ||
	       (strchr(word, '/') && strchr(word, '/') != strrchr(word, '/') &&
		strlen(strrchr(word, '/')) < 4);
}

static double percentage(const char *text)
{
	return MIN((double)line_time(text, 1000000) / 1e8, 1.0);
}

/* The "(38.18%)" that ends a line, before or after any "( +- 0.5% )". */
static double share_at_end(const char *line)
{
	for (const char *c = line; (c = strpbrk(c, "([")); c++) {
		const char *number = skip_blanks(c + 1),
			   *end = number + strspn(number, DIGITS ".,");

		if (is_digit(*number) && (after(end, "%)") || after(end, "%]")))
			return percentage(number);
	}
	return UNKNOWN_SHARE;
}

/* Takes the fields before the value, and returns their number. */
static size_t take_labels(const char *const *fields, size_t count, struct printed_row *row)
{
	size_t i = 0;

	if (count > 2 && (is_stamp(fields[0]) || strcmp(fields[0], "summary") == 0))
		row->stamp = fields[i++];
	if (i + 2 >= count || !(names_cpus(fields[i]) || names_thread(fields[i])))
		return i;
	row->where = fields[i++];
	if (names_cpus(row->where) && !after(row->where, "CPU") && is_number(fields[i]))
		row->no_cpus = strcmp(fields[i++], "0") == 0;
	return i;
}

static int parse_table_row(struct reader *r, const char *line, struct printed_row *row)
{
	struct text value = { .arena = &r->scratch };
	strings words = { 0 };

	if (!strpbrk(line, DIGITS "<"))
		return 0;
	TRY(strings_split(&r->scratch, &words,
			  arena_strndup(&r->scratch, line, strcspn(line, "#(")), BLANKS));
	size_t i = take_labels(words.v, words.n, row);

	if (i < words.n && is_marker(words.v[i]))
		text_add(&value, "%s", words.v[i++]);
	else /* some languages part the thousands by blanks */
		while (i < words.n && is_number(words.v[i]))
			text_add(&value, "%s", words.v[i++]);
	if (i + 1 < words.n && is_unit(words.v[i]))
		row->unit = words.v[i++];
	if (!value.length || i == words.n || !could_be_event(words.v[i]))
		return 0;
	row->value = text_get(&value);
	row->event = words.v[i++];
	if (i < words.n && words.v[i][0] == '[' && !is_digit(words.v[i][1]))
		row->event = arena_printf(&r->scratch, "%s %s", row->event, words.v[i++]);
	i += i < words.n && words.v[i][0] == '[';
	row->share = share_at_end(line);
	if (r->state.in_table || is_marker(row->value) || row->stamp)
		return words.n - i <= 1 &&
		       strcmp(row->event, "seconds") != 0; /* that is a cgroup */
	return i == words.n && (row->share >= 0 || is_surely_event(&r->scratch, row->event));
}

static size_t split_fields(struct arena *scratch, const char *line, const char *separator,
			   const char **fields)
{
	size_t count = 0;

	for (const char *end = line; end && count < MAX_FIELDS; line = end + strlen(separator)) {
		const char *closing = *line == '"' ? strchr(line + 1, '"') : NULL;

		/* pmusim's own CSV has quotes. */
		end = strstr(closing ? closing : line, separator);
		fields[count++] =
			closing ? arena_strndup(scratch, line + 1, (size_t)(closing - line - 1))
				: skip_blanks(
					  end ? arena_strndup(scratch, line, (size_t)(end - line))
					      : line);
		if (!end)
			break;
	}
	return count;
}

static bool has_open_slash(const char *event)
{
	return strchr(event, '/') && strchr(event, '/') == strrchr(event, '/');
}

/* perf quotes nothing: commas in an event's terms, and decimal commas, split their fields. */
static bool parse_csv_row(struct arena *scratch, const char *line, const char *separator,
			  struct printed_row *row)
{
	const char *fields[MAX_FIELDS] = { "" };
	const bool commas = strcmp(separator, ",") == 0;

	if (!*separator || !strstr(line, separator))
		return false;
	const size_t point = strspn(line, DIGITS);

	if (commas && point && line[point] == ',' &&
	    strspn(line + point + 1, DIGITS) == STAMP_DECIMALS &&
	    !after(line + point + 1 + STAMP_DECIMALS, ",,"))
		line = arena_printf(scratch, "%.*s.%s", (int)point, line, line + point + 1);
	const size_t count = split_fields(scratch, line, separator, fields);
	size_t i = take_labels(fields, count, row);

	row->labelled = !i && strrchr(fields[0], ' ');
	if (row->labelled)
		fields[0] = strrchr(fields[0], ' ') + 1;
	if (i + 2 >= count || !(is_number(fields[i]) || is_marker(fields[i])))
		return false;
	row->value = fields[i++];
	if (commas && is_number(fields[i]))
		row->value = arena_printf(scratch, "%s.%s", row->value, fields[i++]);
	row->unit = fields[i++];
	if (i == count || is_digit(*row->unit) || !could_be_event(fields[i]))
		return false;
	for (row->event = fields[i++]; i < count && has_open_slash(row->event);)
		row->event = arena_printf(scratch, "%s%s%s", row->event, separator, fields[i++]);
	/* A cgroup and the noise of -r may come before the running time. */
	while (i < count &&
	       (!is_number(fields[i]) || (commas && i + 1 < count && strchr(fields[i + 1], '%'))))
		i++;
	if (i + 1 >= count || !is_number(fields[i + 1]))
		return is_marker(row->value) && !row->labelled;
	row->running_ns = line_time(fields[i], 1);
	row->share =
		percentage(commas && !strchr(fields[i + 1], '.') && i + 2 < count
				   ? arena_printf(scratch, "%s.%s", fields[i + 1], fields[i + 2])
				   : fields[i + 1]);
	return !strpbrk(fields[i], ".,") && (!*row->unit || isalpha((unsigned char)*row->unit));
}

static bool parse_json_row(struct arena *scratch, const char *line, struct printed_row *row)
{
	static const char *const places[] = { "cpu",	"core", "cluster", "cache",
					      "socket", "die",	"node",	   "thread" };

	if (!strstr(line, "\"counter-value\""))
		return false;
	const char *share = line_member(scratch, line, "pcnt-running"),
		   *running = line_member(scratch, line, "event-runtime"),
		   *cpus = line_member(scratch, line, "aggregate-number");

	row->stamp = line_member(scratch, line, "interval");
	for (size_t i = 0; i < COUNT_OF(places) && !row->where; i++)
		row->where = line_member(scratch, line, places[i]);
	if (row->where && is_digit(*row->where))
		row->where = arena_printf(scratch, "CPU%s", row->where);
	row->value = line_member(scratch, line, "counter-value");
	row->unit = line_member(scratch, line, "unit");
	row->event = line_member(scratch, line, "event");
	row->share = share ? percentage(share) : UNKNOWN_SHARE;
	row->running_ns = running ? line_time(running, 1) : 0;
	row->no_cpus = cpus && strcmp(cpus, "0") == 0;
	return row->value && row->event && *row->event;
}

/* With no command to say what -x was given, the mark after the first field may be it. */
static const char *likely_separator(struct arena *scratch, const char *line)
{
	const char *end =
		line + (after(line, "<not-") ? strcspn(line, ">") : strspn(line, DIGITS "."));

	end += *line == '<' && *end;
	return end > line && ispunct((unsigned char)*end) ? arena_strndup(scratch, end, 1) : NULL;
}

static int parse_row(struct reader *r, const char *line, struct printed_row *row)
{
	const char *const separators[] = {
		r->state.separator, ",", ";", "\t", "|", ":", likely_separator(&r->scratch, line)
	};
	const struct printed_row empty = { .share = UNKNOWN_SHARE };

	*row = empty;
	if (parse_json_row(&r->scratch, line, row))
		return 1;
	for (size_t i = 0; i < COUNT_OF(separators) && strpbrk(line, DIGITS "<"); i++) {
		*row = empty;
		if (separators[i] && parse_csv_row(&r->scratch, line, separators[i], row))
			return 1;
	}
	*row = empty;
	return parse_table_row(r, line, row);
}

/* An interval or a thread in which the event had no time enabled does not lower its share. */
int rows_finish(struct reader *r)
{
	struct told_row *last = &r->state.last;

	if (!last->event)
		return 0;
	struct told_row *row = &reader_run(r)->rows.v[r->state.last_index];

	if (last->fate == FATE_COUNTED && last->share < 0)
		last->share = 1;
	if (last->fate == FATE_REFUSED || (last->fate == FATE_NEVER && last->share > 0.5))
		last->share = UNKNOWN_SHARE;
	row->fate = MIN(row->fate, last->fate);
	if (last->share >= 0) {
		row->share = (MAX(row->share, 0) * (double)row->merged + last->share) /
			     (double)(row->merged + 1);
		row->merged++;
	}
	if (row->fate <= FATE_MULTIPLEXED)
		row->fate = row->share < 1 ? FATE_MULTIPLEXED : FATE_COUNTED;
	last->event = NULL;
	return 0;
}

/* The nth row of a name, within one interval and place, is that of the nth such event. */
static int find_row(struct reader *r, const struct printed_row *printed, size_t *index)
{
	struct run_state *state = &r->state;
	struct told_run *run = reader_run(r);
	const char *stamp = printed->stamp ? printed->stamp : "";
	size_t occurrence = 0;

	if (!state->stamp || strcmp(stamp, state->stamp) != 0) {
		state->stamp = arena_strdup(r->arena, stamp);
		state->places = (struct map){ 0 };
	}
	const char *place = arena_printf(r->arena, "%s %s", printed->where ? printed->where : "",
					 printed->event);

	map_get(&state->places, place, &occurrence);
	TRY(map_put(r->arena, &state->places, place, occurrence + 1));
	const char *key = arena_printf(&r->scratch, "%zu %s", occurrence, printed->event);

	if (map_get(&state->rows, key, index))
		return 0;
	if (run->rows.n == MAX_TOLD_EVENTS)
		return FAIL(r->diag, reader_place(r), "more than the limit of %d events in one run",
			    MAX_TOLD_EVENTS);
	*index = run->rows.n;
	PUSH(r->arena, run->rows,
	     (struct told_row){ .event = arena_strdup(r->arena, printed->event),
				.fate = FATE_REFUSED,
				.share = UNKNOWN_SHARE });
	return map_put(r->arena, &state->rows, arena_strdup(r->arena, key), *index);
}

/* CSV and JSON have no heading: another output begins where the first event is back after words. */
static bool starts_again(const struct reader *r, const struct printed_row *printed)
{
	const struct told_run *run = reader_run(r);

	return run && run->rows.n && !run->calls.n && (r->state.interrupted || printed->labelled) &&
	       !r->state.in_table && !printed->stamp && !printed->where &&
	       strcmp(run->rows.v[0].event, printed->event) == 0;
}

static int add_row(struct reader *r, const struct printed_row *printed)
{
	TRY(reader_continue_run(r, starts_again(r, printed)));
	r->state.interrupted = false;
	TRY(rows_finish(r));
	if (printed->no_cpus)
		return 1;
	struct told_run *run = reader_run(r);

	TRY(find_row(r, printed, &r->state.last_index));
	r->state.last = (struct told_row){
		.event = run->rows.v[r->state.last_index].event,
		.fate = strstr(printed->value, "supported") ? FATE_REFUSED
			: strstr(printed->value, "counted") ? FATE_NEVER
							    : FATE_COUNTED,
		.share = printed->share,
	};
	run->rows.v[r->state.last_index].has_count |= strpbrk(printed->value, "123456789") != NULL;
	run->per_cpu |= printed->where && names_cpus(printed->where);
	if (printed->stamp)
		run->elapsed_ns = MAX(run->elapsed_ns, line_time(printed->stamp, NS_PER_S));
	else if (after(printed->event, "task-clock") && printed->unit &&
		 strcmp(printed->unit, "msec") == 0)
		run->enabled_ns = line_time(printed->value, NS_PER_MS);
	else if (printed->share > 0.01 && !run->enabled_ns)
		run->enabled_ns = (uint64_t)((double)printed->running_ns / printed->share);
	return 1;
}

static int read_times(struct reader *r, const char *line)
{
	struct told_run *run = reader_run(r);
	const char *kind = is_digit(*line) ? past(line, " seconds ") : NULL;

	if (!kind || !run ||
	    !(after(kind, "time elapsed") || after(kind, "user") || after(kind, "sys")))
		return 0;
	const uint64_t ns =
		line_time(arena_strndup(&r->scratch, line, strcspn(line, " ")), NS_PER_S);

	r->state.in_table = false;
	if (after(kind, "time elapsed"))
		run->elapsed_ns = ns;
	else
		run->busy_ns = MIN(run->busy_ns + ns, MAX_DURATION_NS);
	return 1;
}

static int read_refusal(struct reader *r, const char *line)
{
	static const struct {
		const char *start, *part;
		enum told_failure failure;
	} messages[] = {
		{ "The sys_perf_event_open() syscall returned with", "", FAILED_OPEN },
		{ "The ", " event is not supported.", FAILED_OPEN },
		{ "Invalid event (", "in per-thread mode", FAILED_OPEN },
		{ "Access to performance monitoring and observability", "", FAILED_PERMISSION },
		{ "You may not have permission to collect", "", FAILED_PERMISSION },
		{ "No permission to enable", "", FAILED_PERMISSION },
		{ "Too many events are opened", "", FAILED_DESCRIPTORS },
		{ "event syntax error: ", "", FAILED_SYNTAX },
		{ "Cannot find metric or group ", "", FAILED_SYNTAX },
	};
	const char *level = after(line, "perf_event_paranoid setting is ");
	struct told_run *run = reader_run(r);

	level = level ? level : after(line, "The current value is ");
	if (level && run && run->failure == FAILED_PERMISSION) {
		run->paranoid = (int)MAX(MIN(strtol(level, NULL, 10), 4), -1);
		run->paranoid_line = r->lines.number;
		return 1;
	}
	if (after(line, "Error:"))
		line = skip_blanks(line + strlen("Error:"));
	const bool awaited =
		run && !r->state.ended && !run->rows.n && (run->command || run->calls.n);

	/* A script may tell which command failed only after its message. */
	if (!awaited && after(line, "Usage: perf stat [")) {
		TRY(reader_begin_run(r));
		reader_run(r)->failure = FAILED_SYNTAX;
		return 1;
	}
	/* Only a run of perf stat is known to have failed so. */
	if (!awaited)
		return 0;
	for (size_t i = 0; i < COUNT_OF(messages); i++) {
		if (after(line, messages[i].start) && strstr(line, messages[i].part)) {
			run->failure = messages[i].failure;
			run->last_line = r->lines.number;
			return 1;
		}
	}
	return 0;
}

static int read_heading(struct reader *r, const char *line)
{
	const char *target = past(line, "Performance counter stats for ");

	if (!target &&
	    !(line[0] == '#' && after(skip_blanks(line + 1), "time ") && strstr(line, " counts ")))
		return 0;
	TRY(reader_continue_run(r, target && !(r->state.stamp && *r->state.stamp)));
	r->state.in_table = true;
	if (target)
		reader_run(r)->target = arena_strdup(r->arena, target);
	return 1;
}

int read_output(struct reader *r, const char *line)
{
	struct printed_row row;
	int taken = read_heading(r, line);

	taken = taken ? taken : read_times(r, line);
	taken = taken ? taken : read_refusal(r, line);
	if (taken)
		return taken;
	taken = parse_row(r, join_markers(&r->scratch, line), &row);
	if (taken)
		return taken < 0 ? taken : add_row(r, &row);
	/* The share comes after the last of a row's ratios, or where a mailer has put it. */
	if (r->state.last.event && r->state.last.share < 0 && !strstr(line, "Topdown") &&
	    (strchr("#(", *line) || share_at_end(line) >= 0) && !strstr(line, "perf ")) {
		r->state.last.share = share_at_end(line);
		return r->state.last.share >= 0;
	}
	r->state.in_table &= !after(line, "```");
	r->state.interrupted |= isalpha((unsigned char)*line) || after(line, "# started on ");
	return rows_finish(r);
}
