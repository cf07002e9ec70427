#include "core/base/cpuset.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int cpuset_next(const struct cpuset *set, int after)
{
	for (int cpu = after + 1; cpu < MAX_CPUS; cpu = (cpu | 63) + 1) {
		const uint64_t rest = set->words[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

int cpuset_count(const struct cpuset *set)
{
	int count = 0;

	for (size_t i = 0; i < COUNT_OF(set->words); i++)
		count += __builtin_popcountll(set->words[i]);
	return count;
}

static const char *scan_cpu(const char *text, long *cpu)
{
	char *end;

	text += strspn(text, " \t");
	if (!isdigit((unsigned char)*text))
		return NULL;
	*cpu = strtol(text, &end, 10);
	return *cpu < MAX_CPUS ? end + strspn(end, " \t\r\n") : NULL;
}

bool cpuset_parse(const char *text, struct cpuset *out)
{
	*out = (struct cpuset){ 0 };
	for (;; text++) {
		long first = 0;

		text = scan_cpu(text, &first);
		long last = first;

		if (text && *text == '-')
			text = scan_cpu(text + 1, &last);
		if (!text || last < first)
			return false;
		for (long cpu = first; cpu <= last; cpu++)
			cpuset_add(out, (int)cpu);
		if (*text != ',')
			return !*text;
	}
}

const char *cpuset_format(struct arena *arena, const struct cpuset *set)
{
	struct text text = { .arena = arena };

	FOR_EACH_CPU(cpu, set) {
		const int first = cpu;

		while (cpuset_has(set, cpu + 1))
			cpu++;
		text_add(&text, "%s%d", text.length ? "," : "", first);
		if (cpu > first)
			text_add(&text, "-%d", cpu);
	}
	return text_get(&text);
}
