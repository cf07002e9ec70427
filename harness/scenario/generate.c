#include "harness/scenario/generate.h"

#include "core/base/map.h"

#include <inttypes.h>
#include <string.h>

enum { RUN_MS = 480, MAX_OPENS = 96 };

/* An event, as the text inside an `attr` map. */
typedef const char *attr_text;

struct generator {
	struct text *out;
	struct arena *arena;
	const struct machine *machine;
	const struct pmu *pmu; /* NULL with no core PMU */
	uint64_t random;
	strings plain, special; /* events that any general counter takes, and those with rules */
	int cpu;
	int opened;
	bool leads[MAX_OPENS], closed[MAX_OPENS];
};

static uint32_t below(struct generator *g, size_t bound)
{
	return random_below(&g->random, bound);
}

static attr_text raw(const struct generator *g, uint64_t config, uint64_t config1)
{
	return arena_printf(g->arena, "type: %s, config: %#" PRIx64 "%s", g->pmu->name, config,
			    config1 ? arena_printf(g->arena, ", config1: %#" PRIx64, config1) : "");
}

static attr_text coded(const struct generator *g, int event, int umask)
{
	const struct format *format = pmu_format(g->pmu, "event");
	struct encoding encoding = { { format ? 0 : (uint64_t)event } };

	if (format)
		format_set(format, (uint64_t)event, &encoding);
	return raw(g,
		   encoding.config[0] | (g->pmu->driver == DRIVER_X86 ? (uint64_t)umask << 8 : 0),
		   0);
}

static int add_special(struct generator *g, attr_text event)
{
	for (size_t i = 0; i < g->special.n; i++)
		if (strcmp(g->special.v[i], event) == 0)
			return 0;
	return strings_push(g->arena, &g->special, event);
}

/* Both ends of each constraint's range, and two values for each shared register. */
static int collect_special(struct generator *g, const struct pmu *pmu)
{
	for (size_t i = 0; pmu && i < pmu->constraints.n; i++) {
		const struct constraint *rule = &pmu->constraints.v[i];
		const int umask = rule->umask < 0 ? 0x41 : rule->umask;

		if (rule->precise)
			continue;
		TRY(add_special(g, coded(g, rule->first_event, umask)));
		TRY(add_special(g, coded(g, MIN(rule->last_event, 0xfe), umask)));
	}
	for (size_t i = 0; pmu && i < pmu->registers.n; i++) {
		const struct register_use *use = &pmu->registers.v[i];
		const uint64_t lowest = use->valid_bits & -use->valid_bits,
			       rest = use->valid_bits & ~lowest;

		TRY(add_special(g, raw(g, use->code, lowest)));
		TRY(add_special(g, raw(g, use->code, rest & -rest)));
	}
	return 0;
}

static int collect_events(struct generator *g, const struct machine *hints)
{
	const uint64_t extended = g->pmu->driver == DRIVER_X86 && g->pmu->lists_cpus
					  ? (uint64_t)g->pmu->type << EXTENDED_TYPE_SHIFT
					  : 0;

	for (uint64_t i = 0; i < NR_GENERIC_EVENTS; i++)
		if (!g->pmu->generic[i].err)
			PUSH(g->arena, g->plain,
			     arena_printf(g->arena, "type: hardware, config: %#" PRIx64,
					  i | extended));
	if (!g->plain.n)
		PUSH(g->arena, g->plain, coded(g, 1, 0));
	TRY(collect_special(g, g->pmu));
	if (g->machine->constraints_unknown)
		return 0;
	for (int i = 0; i < NR_CACHE_EVENTS; i++)
		if (!g->pmu->cache[i].err)
			PUSH(g->arena, g->plain,
			     arena_printf(g->arena, "type: hw_cache, config: %#" PRIx64,
					  cache_event_config(i) | extended));
	return collect_special(g, hints ? machine_pmu_named(hints, g->pmu->name) : NULL);
}

static attr_text any_event(struct generator *g)
{
	if (!g->pmu || below(g, 12) == 0)
		return arena_printf(g->arena, "type: software, config: %" PRIu32, below(g, 6));
	return g->special.n && below(g, 3) == 0 ? g->special.v[below(g, g->special.n)]
						: g->plain.v[below(g, g->plain.n)];
}

/* Returns the event's number. For a task, excluding the kernel lets any user run the scenario. */
static int open_event(struct generator *g, attr_text event, const char *flags, int leader,
		      bool cpu_wide)
{
	if (g->opened == MAX_OPENS)
		return MAX_OPENS - 1;
	text_add(g->out, "  - {open: e%d, attr: {%s%s%s}", g->opened, event,
		 g->machine->limits.privileged || cpu_wide ? "" : ", exclude_kernel: true", flags);
	if (leader >= 0)
		text_add(g->out, ", group: e%d", leader);
	if (cpu_wide)
		text_add(g->out, ", pid: -1, cpu: %d", g->cpu);
	text_add(g->out, "}\n");
	g->leads[g->opened] = leader < 0;
	return g->opened++;
}

static void run_and_read(struct generator *g)
{
	text_add(g->out, "  - {run: %dms}\n", RUN_MS);
	for (int i = 0; i < g->opened; i++)
		if (!g->closed[i])
			text_add(g->out, "  - {read: e%d}\n", i);
}

/* Disables, enables, resets or closes a few events while the others go on. */
static void disturb(struct generator *g)
{
	static const char *const verbs[] = { "close", "disable", "enable", "reset" };

	text_add(g->out, "  - {run: %dms}\n", RUN_MS / 4);
	for (uint32_t steps = 1 + below(g, 3); steps; steps--) {
		const uint32_t event = below(g, (size_t)g->opened),
			       verb = below(g, COUNT_OF(verbs));

		if (!g->closed[event])
			text_add(g->out, "  - {%s: e%" PRIu32 "%s}\n", verbs[verb], event,
				 verb && below(g, 3) == 0 ? ", whole_group: true" : "");
		g->closed[event] |= !verb;
	}
}

static void open_topdown(struct generator *g, bool cpu_wide)
{
	const int leader =
		open_event(g, raw(g, TOPDOWN_SLOTS, 0), ", disabled: true", -1, cpu_wide);

	for (uint32_t members = 1 + below(g, 3); members; members--)
		open_event(
			g,
			raw(g,
			    TOPDOWN_FIRST_METRIC + (below(g, (size_t)g->pmu->topdown_metrics) << 8),
			    0),
			"", leader, cpu_wide);
}

static bool may_count_cpus(const struct machine *machine)
{
	return machine->limits.privileged || machine->kernel.paranoid < 1;
}

static const char *leader_flags(const struct generator *g)
{
	return g->pmu && g->pmu->driver == DRIVER_ARM ? ", disabled: true, enable_on_exec: true"
						      : ", disabled: true";
}

/* Where a group of one event is refused shows how many counters it has; mixed, which ones. */
static void fill_group(struct generator *g, attr_text first, attr_text second)
{
	const int size = g->pmu->counters + 2,
		  leader = open_event(g, first, leader_flags(g), -1, false);

	for (int i = 1; i < 2 * size; i++)
		open_event(g, i < size ? first : second, "", leader, false);
}

static void make_capacity_test(struct generator *g, size_t round, size_t rounds_of_pmu)
{
	const size_t specials = MAX(g->special.n, 1), each = specials / rounds_of_pmu + 2;

	fill_group(g, g->plain.v[round % g->plain.n], any_event(g));
	for (size_t i = 0;
	     g->special.n && i < each && g->opened + 2 * g->pmu->counters + 4 <= MAX_OPENS; i++)
		fill_group(g, g->special.v[(round * each + i) % specials],
			   g->special.v[below(g, specials)]);
}

static void make_rotation(struct generator *g)
{
	const int counters = g->pmu ? g->pmu->counters : 2,
		  wanted = counters + 2 + (int)below(g, (size_t)counters);
	const uint32_t style = may_count_cpus(g->machine)
				       ? below(g, 6)
				       : 5; /* 0 and 1 are CPU-wide, 2 mixes both */
	const bool late_members = below(g, 8) == 0;

	for (int i = 0; g->pmu && g->pmu->topdown_metrics && i < 2 && below(g, 4) == 0; i++)
		open_topdown(g, style < 2);
	while (g->opened < wanted) {
		const uint32_t kind = below(g, 14);
		const char *const extra[] = { ", pinned: true", ", exclusive: true", "" };
		const bool cpu_wide = style < 2 || (style == 2 && below(g, 3) == 0);
		const int leader = open_event(
			g, any_event(g),
			arena_printf(g->arena, ", disabled: true%s", extra[MIN(kind, 2)]), -1,
			cpu_wide);

		for (uint32_t members = below(g, 2) ? below(g, (size_t)counters + late_members) : 0;
		     members; members--)
			open_event(g, any_event(g), late_members ? ", disabled: true" : "", leader,
				   cpu_wide);
	}
	for (int i = 0; i < g->opened; i++)
		if (g->leads[i])
			text_add(g->out, "  - {enable: e%d}\n", i);
	for (int i = 0; late_members && i < g->opened; i++)
		if (!g->leads[i])
			text_add(g->out, "  - {enable: e%d}\n", i);
	if (below(g, 4) == 0)
		disturb(g);
	run_and_read(g);
}

/* One box of each family in turn; NULL if there is none that this user may count on. */
static const struct pmu *choose_uncore(const struct machine *machine, size_t round)
{
	const struct pmu *boxes[MAX_PMUS];
	size_t count = 0;

	for (size_t i = 0; may_count_cpus(machine) && i < machine->hardware.pmus.n; i++) {
		const struct pmu *pmu = &machine->hardware.pmus.v[i];

		if (pmu_has_counters(pmu) && pmu_needs_cpu(pmu) &&
		    (!count || strcmp(boxes[count - 1]->family, pmu->family) != 0))
			boxes[count++] = pmu;
	}
	return count ? boxes[round % count] : NULL;
}

/* A group that is too large, and a few more events to take turns with what is left of it. */
static void make_uncore_test(struct generator *g)
{
	const int leader = open_event(g, coded(g, 1, 0), ", disabled: true", -1, true);

	for (int i = 0; i <= g->pmu->counters; i++)
		open_event(g, coded(g, 1, 0), "", leader, true);
	text_add(g->out, "  - {enable: e%d}\n", leader);
	for (uint32_t more = 1 + below(g, 3); more; more--)
		open_event(g, coded(g, 2, 0), "", -1, true);
	run_and_read(g);
}

/* The core PMUs take turns. */
static const struct pmu *choose_pmu(const struct machine *machine, size_t number, size_t *count)
{
	const struct pmu *cores[MAX_PMUS];

	*count = 0;
	for (size_t i = 0; i < machine->hardware.pmus.n; i++)
		if (pmu_is_core(&machine->hardware.pmus.v[i]))
			cores[(*count)++] = &machine->hardware.pmus.v[i];
	return *count ? cores[number % *count] : NULL;
}

int scenario_generate(struct text *out, const struct machine *machine, const struct machine *hints,
		      uint64_t seed, size_t number)
{
	enum { CAPACITY_EVERY = 5, ROUNDS_TO_COVER = 8, UNCORE_EVERY = 13 };
	const struct pmu *uncore =
		number % UNCORE_EVERY == 3 ? choose_uncore(machine, number / UNCORE_EVERY) : NULL;
	struct generator g = { .out = out,
			       .arena = out->arena,
			       .machine = machine,
			       .random = hash_mix(seed) ^ number };
	size_t pmus;

	g.pmu = choose_pmu(machine, number, &pmus);
	g.cpu = cpuset_next(g.pmu ? &g.pmu->cpus : &machine->hardware.online, -1);
	if (g.pmu)
		TRY(collect_events(&g, hints));
	text_add(out, "---\nname: generated-%" PRIu64 "-%zu\nsteps:\n", seed, number);
	if (uncore) {
		g.pmu = uncore;
		g.cpu = cpuset_next(&uncore->cpus, -1);
		make_uncore_test(&g);
		return arena_status(g.arena, 0);
	}
	if (g.cpu != cpuset_next(&machine->hardware.online, -1))
		text_add(out, "  - {migrate: %d}\n", g.cpu);
	if (g.pmu && number / pmus % CAPACITY_EVERY == 0)
		make_capacity_test(&g, number / pmus / CAPACITY_EVERY, ROUNDS_TO_COVER);
	else
		make_rotation(&g);
	return arena_status(g.arena, 0);
}
