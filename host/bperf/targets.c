#include "host/bperf/targets.h"

#include "host/bperf/layout.h"
#include "host/bperf/leader.h"
#include "host/bperf/loader.h"
#include "host/host.h"

#include <bpf/bpf.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { NEW_TASK, FREED_TASK, KERNEL_MINOR_BITS = 20 };
#define FIRST_PID_NAMESPACE 0xeffffffcU

static const uint32_t only_key;

static int load(struct shared_targets *t, struct diag *diag)
{
	const struct recipe recipe = {
		.programs = { { "on_new_task", &t->programs[NEW_TASK], 0 },
			      { "on_freed_task", &t->programs[FREED_TASK], 0 } },
		.maps = { { "wanted", &t->wanted, 0 },
			  { "members", &t->members, 0 },
			  { "tracking", &t->tracking, 0 } },
	};
	struct tracking state = { 0 };
	struct stat space;

	TRY(recipe_load(&recipe, diag));
	/* In a container, a task's id is not the one that the kernel knows it by. */
	if (stat("/proc/self/ns/pid", &space) == 0 && space.st_ino != FIRST_PID_NAMESPACE) {
		state.pid_device = major(space.st_dev) << KERNEL_MINOR_BITS | minor(space.st_dev);
		state.pid_inode = space.st_ino;
	}
	const int err = bpf_map_update_elem(t->tracking, &only_key, &state, BPF_ANY);

	return err ? bperf_fail(diag, err, "set up their maps") : 0;
}

static int want(struct shared_targets *t, const char *name, uint64_t key, uint32_t index,
		struct diag *diag)
{
	const int loaded = t->tracking < 0 ? load(t, diag) : 0;

	if (loaded) {
		targets_close(t);
		return loaded;
	}
	const int err = bpf_map_update_elem(t->wanted, &key, &index, BPF_ANY);

	if (err)
		return bperf_fail(diag, err, "follow one more task or cgroup");
	TRY(map_put(&t->arena, &t->indices, arena_strdup(&t->arena, name), index));
	return arena_status(&t->arena, 0);
}

static int watch(struct shared_targets *t, int which, const char *tracepoint, struct diag *diag)
{
	const int link = t->links[which] < 0 ? program_attach(t->programs[which], tracepoint, diag)
					     : t->links[which];

	t->links[which] = MAX(link, -1);
	return link;
}

int targets_add_task(struct shared_targets *t, int tid, bool inherit, struct diag *diag)
{
	size_t index = t->tasks;
	char name[16];

	snprintf(name, sizeof(name), "%d", tid);
	if (!map_get(&t->indices, name, &index)) {
		if (sched_getscheduler(tid) < 0 && errno == ESRCH)
			return -ESRCH;
		if (t->tasks == MAX_WANTED)
			return FAIL_AS(-ECANCELED, diag, NOWHERE,
				       "shared counters follow %d named tasks at most", MAX_WANTED);
		TRY(want(t, name, (uint64_t)tid, t->tasks, diag));
		t->tasks++;
	}
	TRY(watch(t, FREED_TASK, "sched_process_free", diag));
	if (inherit)
		TRY(watch(t, NEW_TASK, "task_newtask", diag));
	return (int)index;
}

/* A cgroup's id is its folder's inode. BPF sees only those of the unified hierarchy. */
static int cgroup_id(const char *path, uint64_t *id, struct diag *diag)
{
	const int folder = host_open_cgroup(path);
	struct statfs system;
	struct stat status;
	int levels = 0;

	TRY(folder);
	const bool unified = !fstatfs(folder, &system) && !fstat(folder, &status) &&
			     system.f_type == CGROUP2_SUPER_MAGIC;

	close(folder);
	for (const char *c = path; *c; c++)
		levels += *c == '/';
	if (!unified || levels >= MAX_CGROUP_LEVELS)
		return FAIL_AS(
			-ECANCELED, diag, NOWHERE,
			"shared counters (--bpf-counters) cannot count for %.200s: it is %s", path,
			unified ? "nested too deeply" : "in a version 1 hierarchy of cgroups");
	*id = status.st_ino;
	return 0;
}

int targets_add_cgroup(struct shared_targets *t, const char *path, struct diag *diag)
{
	size_t index = (size_t)t->cgroups * possible_cpus();
	uint64_t id = 0;

	if (map_get(&t->indices, path, &index))
		return (int)index;
	if (t->cgroups == MAX_SHARED_CGROUPS)
		return FAIL_AS(-ECANCELED, diag, NOWHERE,
			       "shared counters follow %d cgroups at most", MAX_SHARED_CGROUPS);
	TRY(cgroup_id(path, &id, diag));
	TRY(want(t, path, WANTED_CGROUP | id, (uint32_t)index, diag));
	t->cgroups++;
	return (int)index;
}

bool targets_overflowed(const struct shared_targets *t)
{
	struct tracking state = { 0 };

	return t->tasks && !bpf_map_lookup_elem(t->tracking, &only_key, &state) && state.lost;
}

void targets_close(struct shared_targets *t)
{
	for (size_t i = 0; i < COUNT_OF(t->links); i++) {
		descriptor_drop(&t->links[i]);
		descriptor_drop(&t->programs[i]);
	}
	descriptor_drop(&t->wanted);
	descriptor_drop(&t->members);
	descriptor_drop(&t->tracking);
	arena_free(&t->arena);
	*t = NO_TARGETS;
}
