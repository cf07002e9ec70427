/* The BPF programs, compiled for this computer, over helpers that ask the fake kernel. */
#include "tests/bperf/fake_kernel.h"

#include <linux/bpf.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define __BPF_HELPERS__ /* libbpf's header is for the BPF target */
#define __uint(name, value) int name
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define SEC(name)

static const char *name_of(const void *map);

#define bpf_map_lookup_elem(map, key) fake_lookup(name_of(map), key)
#define bpf_map_update_elem(map, key, value, flags) fake_update(name_of(map), key, value)
#define bpf_map_delete_elem(map, key) fake_delete(name_of(map), key)
#define bpf_get_smp_processor_id() ((__u32)fake_cpu())
#define bpf_get_current_task() (fake.current[fake_cpu()].address)
#define bpf_get_current_pid_tgid() (fake.current[fake_cpu()].tid)
#define bpf_get_current_ancestor_cgroup_id(level) (fake.current[fake_cpu()].cgroups[level])
#define bpf_get_ns_current_pid_tgid(device, inode, info, size) \
	((info)->pid = bpf_get_current_pid_tgid(), 0)
#define bpf_perf_event_read_value(map, flags, value, size) read_event(value)

static long read_event(struct bpf_perf_event_value *value)
{
	const int cpu = fake_cpu();
	const int *event = fake_lookup("events", &cpu);

	*value = (struct bpf_perf_event_value){ 2 * fake.now_ns, fake.now_ns, fake.now_ns };
	return event && *event && !fake.events_unreadable ? 0 : -ENOENT;
}

int on_switch(const __u64 *args), follow_cpus(const __u64 *args), follow_tasks(const __u64 *args),
	follow_cgroups(const __u64 *args), on_new_task(const __u64 *args),
	on_freed_task(const __u64 *args);

#include "host/bperf/programs.bpf.c" /* NOLINT(bugprone-suspicious-include) */

static const char *name_of(const void *map)
{
	static const struct {
		const void *map;
		const char *name;
	} maps[] = { { &last, "last" },	    { &slice, "slice" },     { &sums, "sums" },
		     { &wanted, "wanted" }, { &members, "members" }, { &tracking, "tracking" } };

	for (size_t i = 0; i < COUNT_OF(maps); i++)
		if (maps[i].map == map)
			return maps[i].name;
	return "";
}

void fake_call(const char *program, uint64_t argument)
{
	static const struct {
		const char *name;
		int (*run)(const __u64 *args);
	} programs[] = { { "on_switch", on_switch },	   { "follow_cpus", follow_cpus },
			 { "follow_tasks", follow_tasks }, { "follow_cgroups", follow_cgroups },
			 { "on_new_task", on_new_task },   { "on_freed_task", on_freed_task } };
	const __u64 args[] = { argument };

	for (size_t i = 0; i < COUNT_OF(programs); i++)
		if (strcmp(programs[i].name, program) == 0)
			programs[i].run(args);
}
