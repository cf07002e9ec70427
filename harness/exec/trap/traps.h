/* What stands between the program and the host's kernel. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_TRAPS_H
#define PMUSIM_HARNESS_EXEC_TRAP_TRAPS_H

#include "harness/exec/trap/arch.h"
#include "harness/exec/trap/entrance.h"
#include "harness/exec/trap/limits.h"
#include "harness/exec/trap/route.h"

enum { MAX_HOOKS = 8 };

/* What a room wants to know beside its routes. Any function may be NULL. */
struct trap_hooks {
	void *self;
	/* It can fail only for want of memory, which ends the run before any further call. */
	int (*start)(void *self, struct tracee *tracee, struct tracee *parent);
	void (*exec)(void *self, struct tracee *tracee, const char *name);
	void (*end)(void *self, struct tracee *tracee); /* may come twice, or not at all */
	void (*forget)(void *self, struct tracee *tracee);
	/* Before the routes of any trapped call. */
	void (*calling)(void *self, const struct trap *trap);
	/* The last thing before it goes on from a call that was not given a descriptor, or a stop.
	 */
	void (*resuming)(void *self, struct tracee *tracee);

	/* The rest come only for an escorted thread, which is stopped meanwhile. */
	void (*interrupted)(void *self, struct tracee *tracee, const struct registers *registers);
	/* It is about to wait for descriptors: see cover_waits(). */
	void (*waiting)(void *self, struct tracee *tracee);
	/* After such a wait, and after every call while all are watched. */
	void (*returned)(void *self, const struct trap *trap, int64_t result);
	/* It may change the signal, to 0 for none. */
	void (*signalled)(void *self, struct tracee *tracee, int *signal);
};

#define CALL_HOOKS(traps, name, ...) \
	do { \
		for (size_t hook = 0; hook < (traps)->nr_hooks; hook++) \
			if ((traps)->hooks[hook].name) \
				(traps)->hooks[hook].name((traps)->hooks[hook].self, __VA_ARGS__); \
	} while (0)

/* The one thread that is held for calls to be run in it. See remote.h. */
struct remote {
	struct tracee *tracee; /* or NULL */
	struct system_call call; /* the one that it is in */
	struct registers registers;
	uint64_t signal_mask;
	int signal; /* that it was about to get */
	bool masked, stopped_by_job_control, lost;
};

struct traps {
	struct tracees tracees;
	struct routes routes;
	struct trap_hooks hooks[MAX_HOOKS];
	size_t nr_hooks;
	struct limits limits;
	struct arena scratch; /* freed after each call */
	struct remote remote;

	enum entrance entrance;
	const char *shim_path;
	bool escort;
	int first_fd; /* the start of the reserved range */
	bool range_only; /* no descriptor is given below it */
	int listener;

	bool watching; /* every escorted thread stops at every call */
	bool missed_reports; /* a wait for one thread has used up a SIGCHLD */
	size_t nr_held; /* threads that wait for their parent's report */
	uint64_t purged_ns;
};

int traps_add_hooks(struct traps *traps, const struct trap_hooks *hooks);

/* Once the table of tracees is empty. */
void traps_free(struct traps *traps);

/* Answers a notification with a result, a negative errno or CALL_PASS. */
void traps_reply(struct traps *traps, struct tracee *tracee, uint64_t id, int64_t result);

#endif
