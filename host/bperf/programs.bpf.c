/*
 * The BPF side of shared counters. A leader reads one event at each context switch. A follower
 * runs after it, whoever made it, and adds what it read to the sum of a CPU, a task or a cgroup.
 * Nothing here reads a kernel structure, so the kernel needs no BTF.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "host/bperf/layout.h"

/* A size of 1 is set by whoever loads the map. */
#define MAP(name, kind, key_type, value_type, entries, flags) \
	struct { \
		__uint(type, kind); \
		__uint(key_size, sizeof(key_type)); \
		__uint(value_size, sizeof(value_type)); \
		__uint(max_entries, entries); \
		__uint(map_flags, flags); \
	} name SEC(".maps")

/* The events stay when their maker exits. */
MAP(events, BPF_MAP_TYPE_PERF_EVENT_ARRAY, __u32, __u32, 1, BPF_F_PRESERVE_ELEMS);
MAP(last, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, struct bpf_perf_event_value, 1, 0);
MAP(slice, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, struct bpf_perf_event_value, 1, 0);
MAP(sums, BPF_MAP_TYPE_ARRAY, __u32, struct bpf_perf_event_value, 1, 0);

/* Both give an index of `sums`: by a task's or a cgroup's id, and by a task's address. */
MAP(wanted, BPF_MAP_TYPE_HASH, __u64, __u32, MAX_WANTED, 0);
MAP(members, BPF_MAP_TYPE_HASH, __u64, __u32, MAX_MEMBERS, 0);
MAP(tracking, BPF_MAP_TYPE_ARRAY, __u32, struct tracking, 1, 0);

static __always_inline void *only_entry(void *map)
{
	const __u32 first = 0;

	return bpf_map_lookup_elem(map, &first);
}

/* perf's follower finds this function by its name. */
SEC("raw_tp/sched_switch")
int on_switch(const __u64 *args)
{
	struct bpf_perf_event_value *before = only_entry(&last), *change = only_entry(&slice), now;

	(void)args;
	if (!before || !change)
		return 0;
	/* An event that cannot be read, such as a pinned one in error, has counted nothing more. */
	if (bpf_perf_event_read_value(&events, BPF_F_CURRENT_CPU, &now, sizeof(now)))
		now = *before;
	change->counter = now.counter - before->counter;
	change->enabled = now.enabled - before->enabled;
	change->running = now.running - before->running;
	*before = now;
	return 0;
}

/* A task's threads and children may leave several CPUs at once. */
static __always_inline void credit(__u32 index)
{
	const struct bpf_perf_event_value *change = only_entry(&slice);
	struct bpf_perf_event_value *sum = bpf_map_lookup_elem(&sums, &index);

	if (!change || !sum)
		return;
	__sync_fetch_and_add(&sum->counter, change->counter);
	__sync_fetch_and_add(&sum->enabled, change->enabled);
	__sync_fetch_and_add(&sum->running, change->running);
}

SEC("fexit")
int follow_cpus(const __u64 *args)
{
	(void)args;
	credit(bpf_get_smp_processor_id());
	return 0;
}

static __always_inline void admit(struct tracking *state, __u64 task, __u32 index)
{
	if (bpf_map_update_elem(&members, &task, &index, BPF_ANY))
		__sync_fetch_and_add(&state->lost, 1);
}

/*
 * A named task is known by its id until it is first seen, and by its address from then on: ids
 * are used again, and an exec may change one.
 */
static __always_inline int find_current(struct tracking *state, __u32 *index)
{
	const __u64 task = bpf_get_current_task();
	const __u32 *found = bpf_map_lookup_elem(&members, &task);
	__u64 id = (__u32)bpf_get_current_pid_tgid();
	struct bpf_pidns_info inner;

	if (found) {
		*index = *found;
		return 1;
	}
	if (state->pid_inode) {
		if (bpf_get_ns_current_pid_tgid(state->pid_device, state->pid_inode, &inner,
						sizeof(inner)))
			return 0;
		id = inner.pid;
	}
	found = bpf_map_lookup_elem(&wanted, &id);
	if (!found)
		return 0;
	*index = *found;
	admit(state, task, *index);
	bpf_map_delete_elem(&wanted, &id);
	return 1;
}

/* The current task is the one that leaves the CPU. */
SEC("fexit")
int follow_tasks(const __u64 *args)
{
	struct tracking *state = only_entry(&tracking);
	__u32 index;

	(void)args;
	if (state && find_current(state, &index))
		credit(index);
	return 0;
}

SEC("raw_tp/task_newtask")
int on_new_task(const __u64 *args)
{
	struct tracking *state = only_entry(&tracking);
	__u32 index;

	if (state && find_current(state, &index))
		admit(state, args[0], index);
	return 0;
}

/* This comes after a task's last switch, and before its address is used again. */
SEC("raw_tp/sched_process_free")
int on_freed_task(const __u64 *args)
{
	const __u64 task = args[0];

	bpf_map_delete_elem(&members, &task);
	return 0;
}

/* A cgroup has a sum for each CPU, which takes in its descendants. */
SEC("fexit")
int follow_cgroups(const __u64 *args)
{
	(void)args;
	for (int level = 0; level < MAX_CGROUP_LEVELS; level++) {
		const __u64 key = WANTED_CGROUP | bpf_get_current_ancestor_cgroup_id(level);

		if (key == WANTED_CGROUP)
			break;
		const __u32 *first = bpf_map_lookup_elem(&wanted, &key);

		if (first)
			credit(*first + bpf_get_smp_processor_id());
	}
	return 0;
}

/* The kernel keeps the helper that reads an event for programs under a licence like its own. */
const char licence[] SEC("license") = "Dual MIT/GPL";
