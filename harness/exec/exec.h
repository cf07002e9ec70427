/* Runs an unmodified program with the simulator in place of the kernel's perf events. */
#ifndef PMUSIM_HARNESS_EXEC_EXEC_H
#define PMUSIM_HARNESS_EXEC_EXEC_H

#include "core/events/catalog.h"
#include "sim/sim.h"

#include <stdio.h>

/* How perf_event_open() gets to the server. */
enum entrance {
	ENTRANCE_AUTO,
	ENTRANCE_NOTIFY, /* as itself, by seccomp notification */
	ENTRANCE_PRELOAD, /* renamed by a syscall() shim */
	ENTRANCE_PTRACE, /* renamed at a system call stop */
};
extern const char *const entrance_names[];

/* What libpfm4 is told about the simulated CPU. */
enum libpfm_mode { LIBPFM_FORCE, LIBPFM_INACTIVE, LIBPFM_OFF };
extern const char *const libpfm_mode_names[];

/* An errno to give to the opens that match. */
struct fault {
	const char *text; /* as it was written */
	int err;
	uint64_t nth; /* only this one of the matches; 0 for all */
	const char *event; /* a pattern, or NULL */
	const struct pmu *pmu; /* or NULL */
	bool has_cpu, has_config;
	int cpu;
	uint64_t config;
	uint64_t matches, hits;
};
typedef VEC(struct fault) faults;

/* Reads "ERRNO[,nth=N][,pmu=NAME][,config=N][,cpu=N][,event=PATTERN]". */
int fault_parse(struct arena *arena, const struct machine *machine, const char *text,
		struct fault *out, struct diag *diag);

struct exec_request {
	struct sim *sim;
	const struct catalog *catalog;
	const char *const *argv;
	enum entrance entrance;
	enum libpfm_mode libpfm;
	bool escort;
	bool virtual_clock;
	uint64_t burst_ns; /* 0 for no automatic bursts */
	int first_fd; /* -1 to have it chosen */
	faults faults;
	FILE *trace; /* may be NULL */
	void (*notify)(const char *line); /* told at once of each limit that the program meets */
};

struct exec_outcome {
	int status; /* as waitpid() gives it */
	int exec_error; /* the errno if the program could not be started, else 0 */
	uint64_t opened; /* events */
	strings never_ran; /* a line for each group that never ran, with the cause */
};

/*
 * Returns when the program has ended and whatever it left running has been killed. It takes over
 * the caller's signals and children meanwhile, and leaves the forwarded signals blocked.
 */
int exec_run(struct arena *arena, const struct exec_request *request, struct exec_outcome *outcome,
	     struct diag *diag);

/* Describes the modes that this host allows. Returns 1 if some mode works, 0 if none does. */
int exec_doctor(struct arena *arena, strings *lines, struct diag *diag);

#endif
