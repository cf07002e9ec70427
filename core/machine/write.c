/* Writes a machine as a machine file. */
#include "core/abi/generic.h"
#include "core/base/number.h"
#include "core/base/quote.h"
#include "core/machine/load.h"

#include <inttypes.h>
#include <string.h>

struct writer {
	FILE *out;
	struct arena arena;
	const struct machine *machine, *base;
};

static const char *quoted(struct writer *w, const char *text)
{
	return quote_json(&w->arena, text);
}

static void write_topology(struct writer *w)
{
	fputs("cpus:\n", w->out);
	FOR_EACH_CPU(number, &w->machine->hardware.online) {
		const struct cpu *cpu = &w->machine->hardware.cpus[number];

		fprintf(w->out, "  - {cpu: %d, socket: %d, die: %d, core: %d, node: %d%s}\n",
			number, cpu->socket, cpu->die, cpu->core, cpu->node,
			cpu->small ? ", small: true" : "");
	}
}

static void write_aliases(struct writer *w, const char *key, const aliases *list,
			  const struct pmu *pmu)
{
	bool started = false;

	for (size_t i = 0; i < list->n; i++) {
		const struct alias *alias = &list->v[i];
		struct encoding encoding = { 0 };
		struct diag unused;

		if (pmu_encode(pmu, alias->terms, &encoding, NOWHERE, &unused))
			continue;
		if (!started)
			fprintf(w->out, "    %s:\n", key);
		started = true;
		fprintf(w->out, "      %s: {terms: %s", quoted(w, alias->name),
			quoted(w, alias->terms));
		if (alias->scale)
			fprintf(w->out, ", scale: %s", quoted(w, alias->scale));
		if (alias->unit)
			fprintf(w->out, ", unit: %s", quoted(w, alias->unit));
		fprintf(w->out, "%s%s}\n", alias->per_package ? ", per_package: true" : "",
			alias->snapshot ? ", snapshot: true" : "");
	}
}

static void write_table(struct writer *w, uint32_t type, uint64_t config,
			const struct table_entry *entry)
{
	const char *name = generic_name(&w->arena, type, config);

	if (entry->err)
		fprintf(w->out, "      %s: %s\n", name,
			entry->err == -EINVAL ? "EINVAL" : "ENOENT");
	else
		fprintf(w->out, "      %s: \"config=%#" PRIx64 ",config1=%#" PRIx64 "\"\n", name,
			entry->encoding.config[0], entry->encoding.config[1]);
}

static void write_constraint(struct writer *w, const struct constraint *rule)
{
	fprintf(w->out, "      - {event: %#x..%#x, counters: 0x%" PRIx64,
		(unsigned int)rule->first_event, (unsigned int)rule->last_event,
		rule->counters & GENERAL_COUNTERS);
	if (rule->counters > GENERAL_COUNTERS)
		fprintf(w->out, ", fixed: %d",
			__builtin_ctzll(rule->counters >> FIRST_FIXED_COUNTER));
	if (rule->umask >= 0)
		fprintf(w->out, ", umask: %#x", (unsigned int)rule->umask);
	fprintf(w->out, "%s}\n", rule->exact ? ", exact: true" : "");
}

/* What a PMU needs when no base gives it. */
static void write_rules(struct writer *w, const struct pmu *pmu)
{
	if (pmu->topdown_metrics)
		fprintf(w->out, "    topdown_metrics: %d\n", pmu->topdown_metrics);
	if (pmu->constraints.n)
		fputs("    constraints:\n", w->out);
	for (size_t i = 0; i < pmu->constraints.n; i++)
		write_constraint(w, &pmu->constraints.v[i]);
	write_aliases(w, "events", &pmu->catalog, pmu);
	if (!pmu_is_core(pmu))
		return;
	fputs("    generic:\n", w->out);
	for (uint64_t i = 0; i < NR_GENERIC_EVENTS; i++)
		write_table(w, PERF_TYPE_HARDWARE, i, &pmu->generic[i]);
	for (int i = 0; i < NR_CACHE_EVENTS; i++)
		if (pmu->cache[i].err != -ENOENT)
			write_table(w, PERF_TYPE_HW_CACHE, cache_event_config(i), &pmu->cache[i]);
}

static void write_pmu(struct writer *w, const struct pmu *pmu)
{
	fprintf(w->out, "  %s:\n    type: %" PRIu32 "\n    driver: %s\n", quoted(w, pmu->name),
		pmu->type, driver_names[pmu->driver]);
	if (pmu_needs_cpu(pmu))
		fprintf(w->out, "    scope: %s\n", scope_names[pmu->scope]);
	if (pmu_needs_cpu(pmu) || pmu->lists_cpus)
		fprintf(w->out, "    cpumask: \"%s\"\n", cpuset_format(&w->arena, &pmu->cpus));
	fprintf(w->out, "    mux_interval: %" PRIu64 "ms\n", pmu->mux_interval_ns / NS_PER_MS);
	if (pmu_has_counters(pmu))
		fprintf(w->out,
			"    counters: %d\n    fixed_counters: %d\n    validates_groups: %s\n",
			pmu->counters, pmu->fixed_counters,
			pmu->validates_groups ? "true" : "false");
	for (size_t i = 0; i < pmu->formats.n; i++)
		fprintf(w->out, "%s      %s: %s\n", i ? "" : "    format:\n",
			quoted(w, pmu->formats.v[i].name), quoted(w, pmu->formats.v[i].text));
	for (size_t i = 0; i < pmu->capabilities.n; i++)
		fprintf(w->out, "%s      %s: %s\n", i ? "" : "    caps:\n",
			quoted(w, pmu->capabilities.v[i].name),
			quoted(w, pmu->capabilities.v[i].value));
	write_aliases(w, "aliases", &pmu->aliases, pmu);
	if (!w->base || !pmu_is_core(pmu) || !machine_pmu_named(w->base, pmu->name))
		write_rules(w, pmu);
}

/* Only the base's core PMUs are kept: the others are written whole, box by box. */
static void write_removals(struct writer *w)
{
	const char *previous = "";

	for (size_t i = 0; w->base && i < w->base->hardware.pmus.n; i++) {
		const struct pmu *pmu = &w->base->hardware.pmus.v[i];

		if (strcmp(pmu->family, previous) != 0 &&
		    !machine_pmu_named(w->machine, pmu->family))
			fprintf(w->out, "  %s: null\n", quoted(w, pmu->family));
		previous = pmu->family;
	}
}

int machine_write(FILE *out, const struct machine *machine, const struct machine *base)
{
	struct writer w = { .out = out, .machine = machine, .base = base };

	fprintf(out, "version: %d\nname: %s\n", FORMAT_VERSION, quoted(&w, machine->name));
	if (base)
		fprintf(out, "extends: %s\n", base->name);
	fprintf(out, "description: %s\ncpuid: %s\nnmi_watchdog: %s\n",
		quoted(&w, machine->description), quoted(&w, machine->hardware.cpuid),
		machine->kernel.nmi_watchdog ? "true" : "false");
	if (machine->constraints_unknown)
		fputs("constraints_unknown: true\n", out);
	if (!machine->limits.privileged)
		fprintf(out, "paranoid: %d\n", machine->kernel.paranoid);
	write_topology(&w);
	fputs(machine->hardware.pmus.n || base ? "pmus:\n" : "pmus: {}\n", out);
	write_removals(&w);
	for (size_t i = 0; i < machine->hardware.pmus.n; i++)
		write_pmu(&w, &machine->hardware.pmus.v[i]);
	const int err = arena_status(&w.arena, 0);

	arena_free(&w.arena);
	return err;
}
