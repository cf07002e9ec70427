/* What the BPF programs and their user agree on. It includes nothing, since both include it. */
#ifndef PMUSIM_HOST_BPERF_LAYOUT_H
#define PMUSIM_HOST_BPERF_LAYOUT_H

enum {
	MAX_WANTED = 32768, /* tasks and cgroups that a run names */
	MAX_MEMBERS = 65536, /* those tasks and their descendants that live at one time */
	MAX_CGROUP_LEVELS = 32,
};

/* Marks a key of `wanted` that is a cgroup's id, and not a task's. */
#define WANTED_CGROUP (1ULL << 63)

/* The one entry of `tracking`. */
struct tracking {
	unsigned long long pid_device, pid_inode; /* of our pid namespace; 0 for the first one */
	unsigned long long lost; /* tasks for which `members` had no room */
};

#endif
