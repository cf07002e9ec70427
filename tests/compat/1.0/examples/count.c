/* Counts 20 events around a function: on the real machine, or on the one that argv[1] names. */
#include <pmusim/pmusim.h>

#include <inttypes.h>
#include <stdio.h>

static const char events[] =
	"{cycles,instructions},{branches,branch-misses},{cache-references,cache-misses},"
	"{L1-dcache-loads,L1-dcache-load-misses},{dTLB-loads,dTLB-load-misses},L1-dcache-stores,"
	"L1-icache-load-misses,iTLB-load-misses,LLC-loads,LLC-load-misses,ref-cycles,"
	"task-clock,page-faults,context-switches,cpu-migrations";

int main(int argc, char **argv)
{
	static const char *const statuses[] = { "counted", "scaled", "not counted",
						"not supported" };
	const struct pmusim_options options = { .size = sizeof(options),
						.machine = argc > 1 ? argv[1] : NULL,
						.flags = PMUSIM_PLAN };
	struct pmusim_count count = { .size = sizeof(count) };
	struct pmusim_counters *counters;

	if (pmusim_counters_open(&counters, events, &options)) {
		fprintf(stderr, "%s\n", pmusim_last_error());
		return 1;
	}
	pmusim_counters_start(counters);
	pmusim_counters_spin(counters, 200000000); /* your function goes here */
	pmusim_counters_stop(counters);
	pmusim_counters_read(counters);
	for (size_t i = 0; pmusim_counters_get(counters, i, &count) == 0; i++)
		printf("%12" PRIu64 "  %-24s %s\n", count.value, count.event,
		       statuses[count.status]);
	pmusim_counters_close(counters);
	return 0;
}
