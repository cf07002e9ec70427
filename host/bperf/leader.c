#include "host/bperf/leader.h"

#include "core/abi/readout.h"
#include "host/bperf/loader.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

uint32_t possible_cpus(void)
{
	const int count = libbpf_num_possible_cpus();

	return (uint32_t)(count > 0 ? count : MAX_CPUS);
}

int leader_run(const struct leader *leader, int cpu)
{
	struct bpf_test_run_opts options = { .sz = sizeof(options),
					     .flags = BPF_F_TEST_RUN_ON_CPU,
					     .cpu = (uint32_t)cpu };
	const int err = bpf_prog_test_run_opts(leader->program, &options);

	return err == -ENXIO ? 0 : err; /* the CPU has gone offline */
}

/*
 * perf 6.12 parses exclude_guest into an event that has no modifier, or has u or p. A PMU that
 * cannot exclude anything refuses it.
 */
static bool perf_excludes_guests(const struct perf_event_attr *attr, const struct pmu *pmu)
{
	const bool modified = attr->exclude_user || attr->exclude_hv || attr->exclude_idle ||
			      attr->pinned || attr->exclusive;

	if (pmu && !pmu_is_core(pmu) && pmu->driver != DRIVER_SOFTWARE)
		return false;
	return !modified || (attr->exclude_hv && !attr->exclude_user) || attr->precise_ip;
}

static int open_on(int events, const struct perf_event_attr *attr, int cpu)
{
	struct perf_event_attr own = *attr;
	const int fd = (int)syscall(SYS_perf_event_open, &own, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return -errno;
	const int err = bpf_map_update_elem(events, &cpu, &fd, BPF_ANY);

	close(fd);
	return err;
}

static int open_all(int events, const struct perf_event_attr *attr, const struct cpuset *cpus)
{
	FOR_EACH_CPU(cpu, cpus)
		TRY(open_on(events, attr, cpu));
	return 0;
}

static int make(const struct cpuset *cpus, const struct perf_event_attr *attr,
		struct leader *leader, struct diag *diag)
{
	int events = -1;
	const struct recipe recipe = {
		.programs = { { "on_switch", &leader->program, 0 } },
		.maps = { { "events", &events, possible_cpus() },
			  { "last", NULL, 0 },
			  { "slice", &leader->slice, 0 } },
	};
	int err = recipe_load(&recipe, diag);

	if (!err)
		err = open_all(events, attr, cpus);
	descriptor_drop(&events);
	const int link = err ? err : program_attach(leader->program, "sched_switch", diag);

	leader->link = MAX(link, -1);
	return MIN(link, 0);
}

static int count_silent(const struct leader *leader, const struct cpuset *cpus,
			struct reading *slices)
{
	const uint32_t only_key = 0;
	int silent = 0;

	FOR_EACH_CPU(cpu, cpus)
		TRY(leader_run(leader, cpu));
	TRY(bpf_map_lookup_elem(leader->slice, &only_key, slices));
	FOR_EACH_CPU(cpu, cpus)
		silent += !slices[cpu].enabled_ns;
	return silent;
}

/*
 * Returns 1 if another client's leader reads its event on all those CPUs. One may have come online
 * since, and perf 6.1 puts events in the wrong slots if its CPUs do not start at 0 or have a gap.
 */
static int serves_all(const struct leader *leader, const struct cpuset *cpus, struct diag *diag)
{
	struct reading *slices = calloc(possible_cpus(), sizeof(*slices));
	const int silent = slices ? count_silent(leader, cpus, slices) : -ENOMEM;

	free(slices);
	return silent < 0 ? bperf_fail(diag, silent, "run another client's leader") : !silent;
}

/* A pinned event in error is silent too, and a second one would fare no better. */
static int find(const struct attr_map *map, const struct perf_event_attr *key,
		const struct cpuset *cpus, struct leader *leader, struct diag *diag)
{
	int found = attr_map_find(map, key, leader, diag);

	if (found > 0 && !key->pinned)
		found = serves_all(leader, cpus, diag);
	if (found <= 0)
		leader_close(leader);
	return found;
}

int leader_get(const struct attr_map *map, const struct machine *machine,
	       const struct perf_event_attr *attr, struct leader *leader, struct diag *diag)
{
	const struct pmu *pmu = machine_pmu_for(machine, attr, -1);
	const bool own_cpus =
		pmu && (!attr_is_generic(attr) || attr->config >> EXTENDED_TYPE_SHIFT);
	const struct cpuset *cpus = own_cpus ? &pmu->cpus : &machine->hardware.online;
	struct perf_event_attr key = *attr, twin = *attr;

	/* Versions of perf differ over guests. If the user has not chosen, either leader will do.
	 */
	if (!attr->exclude_guest && !attr->exclude_host) {
		key.exclude_guest = perf_excludes_guests(attr, pmu);
		twin.exclude_guest = !key.exclude_guest;
	}
	int found = find(map, &key, cpus, leader, diag);

	if (!found && twin.exclude_guest != key.exclude_guest)
		found = find(map, &twin, cpus, leader, diag);
	if (found)
		return MIN(found, 0);
	TRY(make(cpus, &key, leader, diag));
	return attr_map_enter(map, &key, leader, diag);
}
