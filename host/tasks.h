/* Time, and starting, watching and ending real commands. Private to this folder. */
#ifndef PMUSIM_HOST_TASKS_H
#define PMUSIM_HOST_TASKS_H

#include "core/backend.h"

#include <signal.h>

struct child {
	int pid; /* 0 once the slot is free */
	bool held; /* it waits just before its exec, and these pipes are open: */
	int gate[2]; /* a byte lets it go on; we keep both ends, so its death raises no SIGPIPE */
	int answer; /* closes at a successful exec, or brings the errno of a failed one */
	bool stand_in; /* a timer ends it, and that is success */
};

struct tasks {
	struct arena *arena;
	const char *clock_folder; /* set under `pmusim exec` with a virtual clock */
	const volatile sig_atomic_t *interrupt;
	VEC(struct child) children;
};

/* As the backend's operations of these names. */
uint64_t tasks_now(const struct tasks *tasks);
int tasks_wait(struct tasks *tasks, const struct wait *wait, struct task_end *end);
int tasks_spawn(struct tasks *tasks, const struct command *command, struct diag *diag);
int tasks_release(struct tasks *tasks, int pid);
void tasks_terminate(struct tasks *tasks, int pid, struct task_end *end);
int task_threads(int pid, struct arena *arena, threads *out);

/* Sleeps in one piece, until the deadline, an interrupt, or `fd` can be read if it is not -1. */
int tasks_sleep(const struct tasks *tasks, uint64_t deadline_ns, int fd);

/* These work on any task. A zombie has ended. */
int task_pin(int pid, int cpu);
bool task_has_ended(int pid);

#endif
