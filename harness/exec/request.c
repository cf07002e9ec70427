/* The words of a request: modes and faults. */
#include "core/base/number.h"
#include "harness/exec/exec.h"

#include <string.h>

enum { MAX_ERRNO_NAMED = 256 };
enum fault_key { KEY_NTH, KEY_PMU, KEY_CONFIG, KEY_CPU, KEY_EVENT };

const char *const entrance_names[] = { "auto", "notify", "preload", "ptrace", NULL };
const char *const libpfm_mode_names[] = { "force", "inactive", "off", NULL };

static int parse_errno(const char *word, struct place place, struct diag *diag)
{
	struct near_miss miss = { .typed = word };

	for (int err = 1; err < MAX_ERRNO_NAMED; err++) {
		const char *name = strerrorname_np(err);

		if (name && strcasecmp(name, word) == 0)
			return err;
		if (name)
			near_miss_offer(&miss, name);
	}
	return FAIL_UNKNOWN(diag, place, "errno", &miss);
}

static int parse_pmu(const struct machine *machine, const char *name, struct place place,
		     struct fault *fault, struct diag *diag)
{
	struct near_miss miss = { .typed = name };

	fault->pmu = machine_pmu_named(machine, name);
	for (size_t i = 0; i < machine->hardware.pmus.n; i++)
		near_miss_offer(&miss, machine->hardware.pmus.v[i].name);
	return fault->pmu ? 0 : FAIL_UNKNOWN(diag, place, "PMU", &miss);
}

static int parse_value(const struct machine *machine, enum fault_key key, const char *value,
		       struct place place, struct fault *fault, struct diag *diag)
{
	uint64_t cpu = 0;

	switch (key) {
	case KEY_NTH:
		if (!parse_u64(value, &fault->nth) || !fault->nth)
			return FAIL(diag, place, "nth must be a whole number from 1 up");
		break;
	case KEY_PMU:
		return parse_pmu(machine, value, place, fault, diag);
	case KEY_CONFIG:
		fault->has_config = true;
		if (!parse_u64(value, &fault->config))
			return FAIL(diag, place, "config must be a whole number");
		break;
	case KEY_CPU:
		if (!parse_u64(value, &cpu) || cpu >= (uint64_t)machine->hardware.nr_cpus)
			return FAIL(diag, place, "cpu must be from 0 to %d",
				    machine->hardware.nr_cpus - 1);
		fault->has_cpu = true;
		fault->cpu = (int)cpu;
		break;
	case KEY_EVENT:
		fault->event = value;
		break;
	}
	return 0;
}

int fault_parse(struct arena *arena, const struct machine *machine, const char *text,
		struct fault *out, struct diag *diag)
{
	const struct place start = { "--inject", 1, 1 };
	size_t at = strcspn(text, ",");

	*out = (struct fault){ .text = text };
	out->err = parse_errno(arena_strndup(arena, text, at), start, diag);
	TRY(out->err);
	while (text[at++]) {
		const struct place place = place_within(start, text, at);
		const char *word = arena_strndup(arena, text + at, strcspn(text + at, "=,"));
		const int key = word_choose(word, WORDS("nth", "pmu", "config", "cpu", "event"),
					    "key", place, diag);

		TRY(key);
		at += strlen(word);
		if (text[at++] != '=' || !text[at])
			return FAIL(diag, place, "'%s' needs a value", word);
		/* An event's name may hold commas, so it takes the rest. */
		const size_t length = strcspn(text + at, key == KEY_EVENT ? "" : ",");

		TRY(parse_value(machine, key, arena_strndup(arena, text + at, length),
				place_within(start, text, at), out, diag));
		at += length;
	}
	return arena_status(arena, 0);
}
