/* Tasks, by pid. One lasts until it has been waited for and nothing points to it. */
#ifndef PMUSIM_SIM_KERNEL_TASK_H
#define PMUSIM_SIM_KERNEL_TASK_H

#include "core/base/hashtable.h"
#include "sim/kernel/context.h"
#include "sim/kernel/timer.h"

/* The stand-in for a command: it runs, sleeps and exits on a schedule. */
struct task_script {
	struct sim_timer next_step;
	int cpu;
	uint64_t busy_ns, life_ns, exit_at_ns;
};

struct task {
	struct context context;
	struct link in_tasks, in_cpu;
	struct task *origin; /* the first thread of its process */
	struct cgroup *cgroup;
	const char *name;
	int pid, parent;
	uint32_t serial; /* unlike its pid, never used again */
	size_t threads; /* others that have it as their origin */
	size_t rdpmc_mappings; /* of an origin: those that let its process use rdpmc */
	int wanted_cpu; /* -1 while asleep */
	bool shares; /* as by sim_task_share() */
	bool foreign, exited, reaped;
	struct task_script script;
};

struct task_table {
	struct link all;
	struct hashtable by_pid; /* those not reaped */
	int next_pid;
	uint32_t nr_made;
};

#define FOR_EACH_TASK(item, tasks) FOR_EACH(struct task, item, &(tasks)->all, in_tasks)

/* With pid 0, one is chosen. `origin` is NULL unless it is another thread of that process. */
int task_new(struct task_table *tasks, int pid, struct task *origin, struct task **out);

/* Pid 0 is the main task. The first finds only a living one. */
struct task *task_find(const struct task_table *tasks, int pid);
struct task *task_find_unreaped(const struct task_table *tasks, int pid);

/* It may be gone after either of these. */
void task_reap(struct task_table *tasks, struct task *task);
void task_release_if_done(struct task *task);

void tasks_free(struct task_table *tasks);

#endif
