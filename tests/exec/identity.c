/*
 * Prints what a program learns of its CPU: `identity [blocked] [EVENT...]`. With "blocked" it
 * blocks SIGSEGV, which rules out CPUID faulting as on a host that lacks it.
 */
#include <perfmon/pfmlib.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

static unsigned int signature(void)
{
	unsigned int words[4] = { 0 };

	__get_cpuid(1, &words[0], &words[1], &words[2], &words[3]);
	return words[0];
}
#else
static unsigned int signature(void)
{
	return 0;
}
#endif

static void print_pmus(void)
{
	for (int pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm_get_pmu_info((pfm_pmu_t)pmu, &info) == PFM_SUCCESS && info.is_present)
			printf("pmu %s\n", info.name);
	}
}

int main(int argc, char **argv)
{
	const unsigned int before = signature();
	const int first = argc > 1 && strcmp(argv[1], "blocked") == 0 ? 2 : 1;
	sigset_t faults;

	sigemptyset(&faults);
	sigaddset(&faults, SIGSEGV);
	if (first == 2)
		sigprocmask(SIG_BLOCK, &faults, NULL);
	/* The second start must find the same as the first. */
	if (pfm_initialize() != PFM_SUCCESS || (pfm_terminate(), pfm_initialize()) != PFM_SUCCESS)
		return 1;
	print_pmus();
	for (int i = first; i < argc; i++)
		printf("%s %s\n", pfm_find_event(argv[i]) >= 0 ? "known" : "unknown", argv[i]);
	printf("cpuid %s\ncpu %d\n", signature() == before ? "kept" : "changed", sched_getcpu());
	return 0;
}
