/* Finds the CPU: by its id, else by its model name, else by the name of its generation. */
#include "core/machine/builtin.h"
#include "core/machine/cpuid.h"
#include "harness/triage/cpu_names.h"
#include "harness/triage/reader.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_LINE = 1000, MAX_NAME_WORDS = 3, SKYLAKE_SERVER = 0x55, MAX_CPUS_NAMED = 256 };

struct cpu_reader {
	/* The fields of /proc/cpuinfo or lscpu so far. */
	const char *vendor;
	long family, model;
	long implementer, variant, part;

	struct map machines; /* from the ids that were looked up, to their statements */
	struct map generations; /* from a name with no blanks or dashes, to a built-in machine */
};

static int state_id(struct reader *r, const char *text, enum rank rank)
{
	const char *id = cpuid_canonical(r->arena, text);
	struct statement statement = { .fact = FACT_CPU, .rank = rank, .text = id };
	size_t earlier;

	if (!id)
		return 0;
	if (map_get(&r->cpu->machines, id, &earlier)) {
		statement.machine = r->paste->statements.v[earlier].machine;
	} else if (r->cpu->machines.n < MAX_CPUS_NAMED) {
		statement.machine = machine_builtin_for(id);
		TRY(map_put(r->arena, &r->cpu->machines, id, r->paste->statements.n));
	}
	return reader_state(r, statement);
}

static int state_x86(struct reader *r, long stepping)
{
	const struct cpu_reader *cpu = r->cpu;
	const char *vendor = cpu->vendor	? cpu->vendor
			     : cpu->family == 6 ? "GenuineIntel"
						: "AuthenticAMD";
	const char *id = arena_printf(&r->scratch, "%s-%ld-%lX", vendor, cpu->family, cpu->model);

	if (stepping >= 0)
		return state_id(r, arena_printf(&r->scratch, "%s-%lX", id, stepping), RANK_OUTPUT);
	/* Only the stepping, or else the name, tells Cascade Lake from Skylake. */
	return state_id(r, id, cpu->model == SKYLAKE_SERVER ? RANK_PROSE : RANK_OUTPUT);
}

static bool number_field(const char *line, const char *key, long *out)
{
	const char *value = line_value(line, key);

	if (!value || !is_digit(*value) || value[strspn(value, DIGITS "xabcdefABCDEF")])
		return false;
	*out = strtol(value, NULL, 0) & 0xffff;
	return true;
}

static int read_fields(struct reader *r, const char *line)
{
	struct cpu_reader *cpu = r->cpu;
	const char *boot = past(line, "(family: ");
	long last;

	if (strstr(line, "GenuineIntel") || strstr(line, "AuthenticAMD") ||
	    strstr(line, "HygonGenuine"))
		cpu->vendor = strstr(line, "Intel") ? "GenuineIntel"
			      : strstr(line, "AMD") ? "AuthenticAMD"
						    : "HygonGenuine";
	if (boot && past(boot, "model: ") && past(boot, "stepping: ")) {
		cpu->family = strtol(boot, NULL, 0);
		cpu->model = strtol(past(boot, "model: "), NULL, 0);
		return state_x86(r, strtol(past(boot, "stepping: "), NULL, 0));
	}
	if (number_field(line, "cpu family", &cpu->family))
		cpu->model = -1;
	if (cpu->family && number_field(line, "model", &cpu->model))
		return state_x86(r, -1);
	if (cpu->family && cpu->model >= 0 && number_field(line, "stepping", &last))
		return state_x86(r, last);
	number_field(line, "CPU implementer", &cpu->implementer);
	number_field(line, "CPU variant", &cpu->variant);
	if (!number_field(line, "CPU part", &cpu->part) &&
	    !(cpu->part && number_field(line, "CPU revision", &last)))
		return 0;
	const bool whole = line_value(line, "CPU revision");

	return state_id(r,
			arena_printf(&r->scratch, "0x00000000%02lx%lxf%03lx%lx",
				     cpu->implementer ? cpu->implementer : 'A', cpu->variant,
				     cpu->part, whole ? last : 0),
			RANK_OUTPUT);
}

/* perf's own spelling, as after "Using CPUID". */
static int read_id(struct reader *r, const char *line)
{
	const char *id = past(line, "Using CPUID ");

	id = id ? id : strstr(line, "GenuineIntel-");
	id = id ? id : strstr(line, "AuthenticAMD-");
	return id ? state_id(r,
			     arena_strndup(&r->scratch, id, MIN(strcspn(id, BLANKS ",.)`'\""), 64)),
			     RANK_OUTPUT)
		  : 0;
}

/* In lower case, and without the words that makers put anywhere in a name. */
static int split_words(struct arena *arena, const char *line, strings *words)
{
	for (const char *c = line; *c;) {
		size_t length = 0;

		while (isalnum((unsigned char)c[length]))
			length++;
		if (length && !word_among(c, length, " r tm cpu processor pro "))
			PUSH(arena, *words, arena_lower(arena, arena_strndup(arena, c, length)));
		c += MAX(length, 1);
	}
	return 0;
}

static const char *join(struct arena *arena, const char *const *words, size_t count)
{
	struct text text = { .arena = arena };

	for (size_t i = 0; i < count; i++)
		text_add(&text, "%s", words[i]);
	return text_get(&text);
}

static int index_generations(struct reader *r)
{
	for (size_t m = 0; builtin_machines[m].name; m++) {
		strings names = { 0 };

		PUSH(&r->scratch, names, strchr(builtin_machines[m].name, '-') + 1);
		TRY(builtin_common_names(&r->scratch, &builtin_machines[m], &names));
		for (size_t i = 0; i < names.n && !strstr(names.v[0], "guest"); i++) {
			strings words = { 0 };

			TRY(split_words(&r->scratch, names.v[i], &words));
			TRY(map_put(r->arena, &r->cpu->generations,
				    join(r->arena, words.v, words.n), m));
		}
	}
	return 0;
}

/* Those words as the line spells them. */
static const char *as_written(struct arena *arena, const char *line, const char *const *words,
			      size_t count)
{
	const char *start = strcasestr(line, words[0]), *end = start;

	for (size_t i = 0; i < count; i++)
		end = past(end, words[i]);
	return arena_strndup(arena, start, (size_t)(end - start));
}

/* Milan and Grace are people too, and "spr" could be anything: those need a maker, or capitals. */
static bool is_distinctive(const char *line, const char *name, const char *before)
{
	static const char *const parts[] = { "lake", "well", "rapids", "forest", "mont", "altra" };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strstr(name, parts[i]))
			return true;
	if (strlen(name) == 3 && strcmp(name, "zen") != 0 &&
	    strstr(line, (const char[]){ (char)toupper(name[0]), (char)toupper(name[1]),
					 (char)toupper(name[2]), '\0' }))
		return true;
	return strlen(name) > 2 && strcmp(name, "zen") != 0 &&
	       (strpbrk(name, DIGITS) ||
		word_among(before, strlen(before), " amd epyc ryzen intel xeon nvidia google "));
}

static int read_generation(struct reader *r, const char *line, const strings *words)
{
	if (!r->cpu->generations.n)
		TRY(index_generations(r));
	for (size_t i = 0; i < words->n; i++) {
		for (size_t count = MIN(words->n - i, MAX_NAME_WORDS); count; count--) {
			const char *name = join(&r->scratch, words->v + i, count);
			size_t m;

			if (map_get(&r->cpu->generations, name, &m) &&
			    is_distinctive(line, name, i ? words->v[i - 1] : ""))
				return reader_state(
					r,
					(struct statement){ .fact = FACT_CPU,
							    .rank = RANK_PROSE,
							    .text = as_written(&r->scratch, line,
									       words->v + i, count),
							    .machine = builtin_machines[m].name });
		}
	}
	return 0;
}

int read_cpu(struct reader *r, const char *line)
{
	const char *label = line_value(line, "model name"), *machine;
	strings words = { 0 };

	if (!r->cpu)
		ALLOC(r->arena, r->cpu, 1);
	if (strlen(line) > LONGEST_LINE)
		return 0;
	TRY(read_fields(r, line));
	TRY(read_id(r, line));
	TRY(split_words(&r->scratch, line, &words));
	for (size_t i = 0; i < words.n; i++) {
		const size_t length = cpu_model_at(words.v + i, words.n - i, &machine);

		if (length)
			return reader_state(
				r,
				(struct statement){ .fact = FACT_CPU,
						    .rank = RANK_NAME,
						    .text = label ? label
								  : as_written(&r->scratch, line,
									       words.v + i, length),
						    .machine = machine });
	}
	return read_generation(r, line, &words);
}
