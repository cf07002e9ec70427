/* The real backend's own state. Private to this folder. */
#ifndef PMUSIM_HOST_STATE_H
#define PMUSIM_HOST_STATE_H

#include "host/host.h"

/* The mapping of a sampling event. */
struct ring {
	int fd;
	struct perf_event_mmap_page *page; /* NULL once the slot is free */
};

struct child {
	int pid; /* 0 once the slot is free */
	bool held; /* it waits just before its exec, and these pipes are open: */
	int gate[2]; /* a byte lets it go on; we keep both ends, so its death raises no SIGPIPE */
	int answer; /* closes at a successful exec, or brings the errno of a failed one */
	bool stand_in; /* a timer ends it, and that is success */
};

struct host {
	struct backend backend;
	struct machine *machine;
	struct arena arena;
	const char *clock_folder; /* set under `pmusim exec` with a virtual clock */
	const volatile sig_atomic_t *interrupt;
	VEC(struct ring) rings;
	VEC(struct child) children;
};

int ring_map(struct host *host, int fd);
void ring_unmap(struct host *host, int fd);
int ring_take(struct backend *self, int handle, void *buffer, size_t size);

uint64_t host_now(struct backend *self);
int host_wait(struct backend *self, const struct wait *wait, struct task_end *end);
int host_spawn(struct backend *self, const struct command *command, struct diag *diag);
int host_release(struct backend *self, int pid);
void host_terminate(struct backend *self, int pid, struct task_end *end);
int host_move(struct backend *self, int pid, int cpu);
int host_threads(struct backend *self, int pid, struct arena *arena, threads *out);

#endif
