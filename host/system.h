/* Cgroups and CPU hotplug on the real machine, and how to undo them. Private to this folder. */
#ifndef PMUSIM_HOST_SYSTEM_H
#define PMUSIM_HOST_SYSTEM_H

#include "core/base/cpuset.h"
#include "core/base/diag.h"

/* Zero it first. Until `may_change` is set, whatever would change the system is -EPERM. */
struct system_state {
	bool may_change;
	struct arena arena;
	const char *mount; /* of the hierarchy that perf_event uses, once it has been found */
	bool unified; /* that is cgroup v2 */

	/* What is to be undone: */
	const char *home; /* the folder of this process's cgroup before the first join */
	strings made; /* folders of cgroups, parents first */
	struct cpuset taken_offline, brought_online;
};

/* A descriptor of the cgroup's folder. A missing cgroup is made if the system may be changed. */
int system_open_cgroup(struct system_state *system, const char *path);
int system_join(struct system_state *system, int pid, const char *path);
int system_set_online(struct system_state *system, int cpu, bool online);

/* Undoes all it can, and tells of the first thing that it could not. Other tasks must have ended.
 */
int system_restore(struct system_state *system, struct diag *diag);

#endif
