/* What a report shows of the kernel and its settings: commands with their answers, and plain talk.
 */
#include "harness/triage/reader.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_TALK = 1000 };

/* Files and sysctls, by a part of their names. */
static const struct setting {
	const char *name;
	enum fact fact;
	int low, high;
} settings[] = {
	{ "nmi_watchdog", FACT_WATCHDOG, 0, 1 },
	{ "perf_event_paranoid", FACT_PARANOID, -1, 4 },
	{ "smt/active", FACT_THREADS, 0, 1 },
	{ "smt/control", FACT_THREADS, 0, 1 },
	{ "cpu_atom/cpus", FACT_FIRST_SMALL, 1, 1024 },
	{ "perf_event_mux_interval_ms", FACT_TURN_MS, 1, 1000 },
	{ "uname -r", FACT_KERNEL, 0, 0 },
};

static int state_number(struct reader *r, enum fact fact, enum rank rank, int number)
{
	return reader_state(r, (struct statement){ .fact = fact, .rank = rank, .number = number });
}

/* Gives 1 if the text starts with a version, such as "6.8.0-45-generic" or "v5.15". */
static int state_version(struct reader *r, enum fact fact, enum rank rank, const char *text)
{
	size_t length = 0;

	text += *text == 'v';
	if (text[0] < '2' || text[0] > '7' || text[1] != '.' || !is_digit(text[2]))
		return 0;
	while (length < 64 && (isalnum((unsigned char)text[length]) ||
			       (text[length] && strchr(".-_+~", text[length]))))
		length++;
	while (strchr(".-", text[length - 1]))
		length--;
	TRY(reader_state(r,
			 (struct statement){ .fact = fact,
					     .rank = rank,
					     .text = arena_strndup(&r->scratch, text, length) }));
	return 1;
}

/* Gives 1 if the text starts with a value of the setting. */
static int state_setting(struct reader *r, const struct setting *setting, const char *text,
			 bool change)
{
	if (setting->fact == FACT_KERNEL)
		return state_version(r, FACT_KERNEL, RANK_OUTPUT, text);
	text += strspn(text, "'\"");
	const size_t word = strcspn(text, BLANKS "'\"`");
	const bool on = word_among(text, word, " on "),
		   off = word_among(text, word, " off forceoff notsupported ");
	const long number = on ? 1 : strtol(text, NULL, 10);

	if (!(on || off || is_digit(text[*text == '-'])) || number < setting->low ||
	    number > setting->high)
		return 0;
	TRY(reader_state(
		r, (struct statement){ .fact = setting->fact,
				       .rank = RANK_OUTPUT,
				       .change = change,
				       .number = (int)number + (setting->fact == FACT_THREADS) }));
	return 1;
}

static bool was_denied(const struct reader *r)
{
	struct lines ahead = r->lines;
	const char *next = lines_next(&ahead);

	return next && strcasestr(next, "permission denied");
}

/* Whether only a prompt or a shell stands before this part of the line, and no advice. */
static bool was_typed(const char *line, const char *part)
{
	for (const char *c = line; (c += strspn(c, BLANKS "'\"")) < part; c += strcspn(c, BLANKS)) {
		const size_t length = strcspn(c, BLANKS);

		if (strchr("$#%>", c[length - 1]) || c[0] == '[')
			return true;
		if (!word_among(c, length, " sudo su sh bash -c sysctl -w -q "))
			return c + length > part && *c != '(' && *c != '`';
	}
	return true;
}

/* "NAME = 1" shows it, "echo 1 > NAME" and "sysctl NAME=1" set it, and a bare name asks for it. */
static int read_mention(struct reader *r, const char *line, const char *name, size_t index)
{
	const struct setting *setting = &settings[index];
	const char *rest = skip_blanks(name + strlen(setting->name)), *echoed = NULL;

	for (const char *c = line; (c = strstr(c, "echo ")) && c < name; c++)
		echoed = was_typed(line, c) ? skip_blanks(c + strlen("echo ")) : NULL;
	const char *sysctl = strstr(line, "sysctl ");

	if (was_denied(r) || past(line, "try ") || (sysctl && !was_typed(line, sysctl)) ||
	    (!echoed && strstr(line, "echo ")))
		return 0;
	if (*rest == '=' || *rest == ':' || after(rest, "is "))
		return state_setting(r, setting, skip_blanks(rest + (*rest == 'i' ? 2 : 1)),
				     *rest == '=' && sysctl);
	if (echoed && state_setting(r, setting, echoed, true))
		return arena_status(r->arena, 0);
	if (r->nr_questions < MAX_QUESTIONS)
		r->questions[r->nr_questions++] = (int)index;
	return 0;
}

static int read_answer(struct reader *r, const char *line)
{
	if (!r->nr_questions || after(line, "```"))
		return 0;
	const struct setting *setting = &settings[r->questions[0]];
	const int taken = strpbrk(line, BLANKS) && setting->fact != FACT_KERNEL
				  ? 0
				  : state_setting(r, setting, line, false);

	r->nr_questions = taken ? r->nr_questions - 1 : 0;
	memmove(r->questions, r->questions + 1, r->nr_questions * sizeof(*r->questions));
	return taken;
}

static int read_mentions(struct reader *r, const char *line)
{
	for (const char *c = line;; c++) {
		const char *first = NULL;
		size_t index = 0;

		for (size_t i = 0; i < COUNT_OF(settings); i++) {
			const char *name = strstr(c, settings[i].name);

			if (name && (!first || name < first)) {
				first = name;
				index = i;
			}
		}
		if (!first)
			return 0;
		TRY(read_mention(r, line, first, index));
		c = first;
	}
}

static bool is_word(const char *word, const char *list)
{
	return word_among(word, strlen(word), list);
}

/* `uname -a`, a boot log, "Kernel: 6.5" and "on Linux 5.15"; but not "Rocky Linux 9.2". */
static int read_versions(struct reader *r, const strings *words)
{
	for (size_t i = 0; i + 1 < words->n; i++) {
		const bool is_linux = is_word(words->v[i], " linux "),
			   perf = is_word(words->v[i], " perf ");
		size_t next = i + 1;

		if (!is_linux && !perf && !is_word(words->v[i], " kernel release "))
			continue;
		if (i &&
		    is_word(words->v[i - 1], " since before after until than from oracle rocky "
					     "enterprise centos amazon scientific alpine alma "))
			continue;
		if (is_word(words->v[i], " release ") && !(i && is_word(words->v[i - 1], " os ")))
			continue;
		while (next + 1 < words->n &&
		       is_word(words->v[next], " kernel version release is "))
			next++;
		/* uname puts the host's name first, and a build number after. */
		const bool uname = is_linux && next + 2 < words->n && words->v[next + 2][0] == '#';
		const char *version = words->v[next + uname];
		const bool exact = uname || (is_linux && !i) || strchr(version, '-');

		TRY(state_version(r, perf ? FACT_PERF : FACT_KERNEL,
				  exact ? RANK_OUTPUT : RANK_PROSE, version));
	}
	return 0;
}

/* "I then disabled the NMI watchdog". */
static int read_deed(struct reader *r, const strings *words)
{
	size_t i = 0;

	while (i < words->n && !is_word(words->v[i], " i we i've "))
		i++;
	for (i++; i < words->n && is_word(words->v[i], " have had then also already turned ");)
		i++;
	if (i >= words->n || !is_word(words->v[i], " disabled off "))
		return 0;
	for (i++; i < words->n && is_word(words->v[i], " the nmi ");)
		i++;
	if (i == words->n ||
	    !word_among(words->v[i], strcspn(words->v[i], "."), " watchdog nmi_watchdog "))
		return 0;
	return reader_state(
		r,
		(struct statement){ .fact = FACT_WATCHDOG, .rank = RANK_OUTPUT, .change = true });
}

/* "The watchdog is off" and "SMT is enabled", but no question and no condition. */
static int read_talk(struct reader *r, const strings *words)
{
	for (size_t i = 0; i < words->n; i++)
		if (is_word(words->v[i], " if when whether unless once sure ") ||
		    strchr(words->v[i], '?'))
			return 0;
	for (size_t i = 0; i + 2 < words->n; i++) {
		const char *value =
			words->v[i + 2 +
				 (i + 3 < words->n && is_word(words->v[i + 2], " turned "))];
		const bool on = word_among(value, strcspn(value, "."), " on enabled "),
			   off = word_among(value, strcspn(value, "."), " off disabled ");

		if (!is_word(words->v[i + 1], " is ") || !(on || off))
			continue;
		if (is_word(words->v[i], " watchdog nmi_watchdog "))
			TRY(state_number(r, FACT_WATCHDOG, RANK_PROSE, on));
		if (is_word(words->v[i], " smt ht hyperthreading hyper-threading "))
			TRY(state_number(r, FACT_THREADS, RANK_PROSE, 1 + on));
	}
	for (size_t i = 0; i < words->n; i++)
		if (word_among(words->v[i], strcspn(words->v[i], ".-"),
			       " vm wsl wsl2 guest virtualbox vmware "))
			return state_number(r, FACT_GUEST, RANK_PROSE, 1);
	return read_deed(r, words);
}

static int read_boot_and_lscpu(struct reader *r, const char *line)
{
	const char *threads = line_value(line, "Thread(s) per core"),
		   *counters = past(line, "... generic registers:"),
		   *siblings = line_value(line, "siblings"), *cores = line_value(line, "cpu cores");

	counters = counters ? counters : past(line, "... generic counters:");
	if (threads && is_digit(*threads))
		return state_number(r, FACT_THREADS, RANK_OUTPUT, *threads == '1' ? 1 : 2);
	if (siblings)
		r->siblings = strtol(siblings, NULL, 10);
	if (cores && r->siblings)
		return state_number(r, FACT_THREADS, RANK_OUTPUT,
				    1 + (r->siblings > strtol(cores, NULL, 10)));
	if (counters && strtoul(counters, NULL, 10) - 1 < 32)
		return state_number(r, FACT_COUNTERS, RANK_OUTPUT,
				    (int)strtoul(counters, NULL, 10));

	if (line_value(line, "Hypervisor vendor") || strstr(line, "Hypervisor detected") ||
	    strstr(line, "no PMU driver, software events only") ||
	    strstr(line, "-microsoft-standard") ||
	    (line_value(line, "flags") && strstr(line, " hypervisor")))
		return state_number(r, FACT_GUEST, RANK_OUTPUT, 1);
	return 0;
}

/* A condition or a question spoils only its own sentence. */
static int read_sentences(struct reader *r, const strings *words)
{
	strings sentence = { .v = words->v };

	for (size_t i = 0; i < words->n; i++) {
		sentence.n++;
		if (i + 1 < words->n && !strchr(".!?", words->v[i][strlen(words->v[i]) - 1]))
			continue;
		TRY(read_talk(r, &sentence));
		sentence = (strings){ .v = words->v + i + 1 };
	}
	return 0;
}

int read_settings(struct reader *r, const char *line)
{
	strings words = { 0 };
	const int answered = read_answer(r, line);

	TRY(answered);
	TRY(read_boot_and_lscpu(r, line));
	if (answered || strlen(line) > LONGEST_TALK)
		return 0;
	TRY(read_mentions(r, line));
	TRY(strings_split(&r->scratch, &words, line, BLANKS ":,;()`*|=\""));
	TRY(read_versions(r, &words));
	return read_sentences(r, &words);
}
