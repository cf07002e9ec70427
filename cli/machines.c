/* pmusim machines */
#include "cli/cli.h"
#include "core/base/quote.h"
#include "core/machine/load.h"

#include <strings.h>

static const struct option_spec own_options[] = { { "json", 0, NULL, "print JSON" }, { 0 } };
static const struct option_spec *const tables[] = { own_options, NULL };

static const char *counters_of(struct arena *arena, const struct machine *machine)
{
	struct text text = { .arena = arena };

	for (size_t i = 0; i < machine->hardware.pmus.n; i++)
		if (pmu_is_core(&machine->hardware.pmus.v[i]))
			text_add(&text, "%s%d+%d", text.length ? ", " : "",
				 machine->hardware.pmus.v[i].counters,
				 machine->hardware.pmus.v[i].fixed_counters);
	return text_get(&text);
}

static void print_json(struct arena *arena, const struct machine *machine, bool first)
{
	printf("%s\n  {\"name\": %s, \"description\": %s, \"cpuid\": %s, \"cpus\": %d, \"pmus\": [",
	       first ? "" : ",", quote_json(arena, machine->name),
	       quote_json(arena, machine->description), quote_json(arena, machine->hardware.cpuid),
	       machine->hardware.nr_cpus);
	for (size_t i = 0; i < machine->hardware.pmus.n; i++) {
		const struct pmu *pmu = &machine->hardware.pmus.v[i];

		printf("%s{\"name\": %s, \"type\": %u, \"counters\": %d, \"fixed_counters\": %d}",
		       i ? ", " : "", quote_json(arena, pmu->name), pmu->type, pmu->counters,
		       pmu->fixed_counters);
	}
	fputs("]}", stdout);
}

static int print_file(struct call *call, const char *name)
{
	struct near_miss miss = { .typed = name };

	for (const struct builtin_machine *m = builtin_machines; m->name; m++) {
		if (strcasecmp(m->name, name) == 0) {
			fputs(m->text, stdout);
			return 0;
		}
		near_miss_offer(&miss, m->name);
	}
	return FAIL_UNKNOWN(&call->diag, NOWHERE, "machine", &miss);
}

static int run(struct call *call)
{
	struct options options;

	TRY(options_parse(&call->arena, tables, OPTIONS_ANYWHERE, call->args, call->count, &options,
			  &call->diag));
	const bool json = options_get(&options, "json");

	if (options.words.n > (json ? 0U : 1U))
		return FAIL(&call->diag, NOWHERE,
			    "machines takes --json, or the name of one machine");
	if (options.words.n)
		return print_file(call, options.words.v[0]);
	if (json)
		fputs("{\"machines\": [", stdout);
	else
		printf("%-28s %4s  %-10s %s\n", "NAME", "CPUS", "COUNTERS", "DESCRIPTION");
	for (const struct builtin_machine *m = builtin_machines; m->name; m++) {
		struct machine *machine;

		TRY(machine_load(&machine, &(struct machine_source){ .name = m->name },
				 &call->diag));
		if (json)
			print_json(&call->arena, machine, m == builtin_machines);
		else
			printf("%-28s %4d  %-10s %s\n", machine->name, machine->hardware.nr_cpus,
			       counters_of(&call->arena, machine), machine->description);
		machine_free(machine);
	}
	if (json)
		puts("\n]}");
	return 0;
}

const struct cli_command machines_command = {
	"machines",
	"[--json | NAME]",
	"List the built-in machines, or print one's file",
	tables,
	run,
	0,
};
