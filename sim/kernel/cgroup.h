/* The tree of cgroups. One exists from when it is first named. */
#ifndef PMUSIM_SIM_KERNEL_CGROUP_H
#define PMUSIM_SIM_KERNEL_CGROUP_H

#include "core/base/map.h"
#include "sim/kernel/context.h"

struct cgroup {
	const char *path;
	struct cgroup *parent;
	uint64_t id; /* the older has the lower */
	struct context **contexts; /* by CPU; the array and each are made on demand */
};

struct cgroups {
	struct arena *arena;
	struct cgroup root;
	struct map by_path;
	VEC(struct cgroup *) named;
};

void cgroups_init(struct cgroups *cgroups, struct arena *arena);

/* The errors are those of sim_cgroup_make(). */
int cgroup_get(struct cgroups *cgroups, const char *path, struct cgroup **out);

bool cgroup_contains(const struct cgroup *outer, const struct cgroup *inner);

static inline struct context *cgroup_context(const struct cgroup *cgroup, int cpu)
{
	return cgroup->contexts ? cgroup->contexts[cpu] : NULL;
}

/* The first context on this CPU of the cgroup or of one above it; or NULL. */
struct context *cgroup_first_context(const struct cgroup *cgroup, int cpu);

/* Those that run while a task of the cgroup is on the CPU, innermost first. */
#define FOR_EACH_ENCLOSING(item, inner, on_cpu) \
	for (struct context *item = cgroup_first_context((inner), (on_cpu)); (item); \
	     (item) = cgroup_first_context((item)->cgroup->parent, (on_cpu)))

#endif
