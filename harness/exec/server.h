/* The server's own objects. Private to this folder. */
#ifndef PMUSIM_HARNESS_EXEC_SERVER_H
#define PMUSIM_HARNESS_EXEC_SERVER_H

#include "core/base/number.h"
#include "harness/exec/exec.h"
#include "harness/exec/files/files.h"
#include "harness/exec/trap/descriptors.h"
#include "harness/exec/trap/filter.h"
#include "sim/inspect.h"

#include <signal.h>
#include <sys/types.h>

/* A simulated event, and the memfd that stands for it. */
struct served_event {
	bool open;
	int memfd, watch;
	bool doubted; /* a description of it may have been closed */
	uint64_t id, group_id;
	const char *name;
	int owner, pid, cpu; /* simulated pids */
	bool inherits, bound; /* `bound`: it is a hardware event that counts on some CPUs only */
	bool grouped, mapped, was_read, judged;
	bool aged; /* virtual time has passed since it was enabled, reset or read */
};

/* Groups that never ran, with the same events and the same cause. */
struct finding {
	const char *names, *text;
	enum reason reason;
	int pid;
	size_t groups;
};

/* Limits that the program is told of once. */
enum limit { LIMIT_SAMPLING, LIMIT_ESCAPE, LIMIT_MEMORY, LIMIT_STRANGER, LIMIT_ESCORT };

struct server {
	const struct exec_request *request;
	struct exec_outcome *outcome;
	struct arena *arena; /* the caller's */
	struct arena scratch; /* freed after each call */
	struct sim *sim;
	struct backend *backend;
	const struct machine *machine;

	enum entrance entrance; /* AUTO here means preload or ptrace, chosen at each exec */
	bool escort;
	struct traps traps;
	struct files files;
	int signals, closes, channel;
	sigset_t program_mask;
	struct sigaction program_sigchld;
	pid_t self, program;
	bool ended; /* the program has */
	uint64_t limits_met;

	VEC(struct served_event) events; /* by the simulator's handle */
	VEC(int) doubted; /* handles, in the order of their closes */
	size_t open_events;
	VEC(struct finding) findings;
	VEC(int) counted_pids; /* tasks on which a bound event did run */

	uint64_t started_ns, burst_ns;
};

static inline uint64_t server_now(const struct server *server)
{
	return server->backend->ops->now(server->backend);
}

/* server.c */
void server_meet_limit(struct server *server, enum limit limit, const char *line);

/* doctor.c: each gives 0, or the negative errno with which the host refuses. */
int probe_ptrace(void);
int probe_perf_call(void);

/* launch.c */
int launch_program(struct server *server, struct diag *diag);
int launch_error(const struct server *server);

/* routes.c: which calls are trapped, and who serves them. */
int server_add_routes(struct server *server);

/* lifecycle.c */
int tracee_add(struct server *server, pid_t tid, struct tracee **out);
void tracee_remove(struct server *server, struct tracee *tracee);
int tracee_start(struct server *server, struct tracee *tracee, struct tracee *parent);
struct tracee *tracee_adopt(struct server *server, pid_t tid, bool known_ours);
void tracee_exec(struct server *server, struct tracee *tracee, const char *name);
void tracee_end(struct server *server, struct tracee *tracee);
int serve_arrival(void *self, const struct trap *trap);
int serve_exec(void *self, const struct trap *trap);
int serve_exit(void *self, const struct trap *trap);
int serve_get_affinity(void *self, const struct trap *trap);
int serve_set_affinity(void *self, const struct trap *trap);

/* escort.c */
int escort_attach(pid_t pid);
void escort_stopped(struct server *server, pid_t tid, int status);

/* Lets go of threads whose parents never reported. Returns whether any is still held. */
bool escort_release_orphans(struct server *server);

/* clock.c */
uint64_t real_now(void);

/* Brings the simulator up to date, and leaves only `caller`, which may be NULL, on a CPU. */
void clock_sync(struct server *server, struct tracee *caller);
void clock_note_exec(struct server *server, struct tracee *tracee);
void clock_note_exit(struct server *server, struct tracee *tracee);
void clock_note_reading(struct server *server, struct tracee *caller, int handle);

/* Opens `path` below the clock's folder, and gives the file's text. */
int clock_open(struct server *server, struct tracee *caller, const char *path, const char **text);
int serve_sleep(void *self, const struct trap *trap);
void tracee_place(struct server *server, struct tracee *tracee, int cpu);

/* clock_real.c */
void clock_follow_host(struct server *server, const struct tracee *caller);

int serve_dup(void *self, const struct trap *trap);
int serve_dup_onto(void *self, const struct trap *trap);

/* holders.c: the life of an event's memfd. */
int event_back(struct server *server, int handle);
int event_share(const struct served_event *event);
int event_handle(const struct server *server, const struct tracee *tracee, uint64_t fd);
void event_publish(struct server *server, int handle);
void event_discard(struct server *server, int handle);

/* Closes the events that nothing holds any more; with `all`, every one. */
void events_settle(struct server *server, bool all);

/* open.c */
int serve_perf_open(void *self, const struct trap *trap);

/* events.c */
int serve_read(void *self, const struct trap *trap);
int serve_readv(void *self, const struct trap *trap);
int serve_ioctl(void *self, const struct trap *trap);
int serve_mmap(void *self, const struct trap *trap);
int serve_prctl(void *self, const struct trap *trap);

int serve_lseek(void *self, const struct trap *trap);

/* trace.c: `members` are further JSON members, each led by a comma. */
void trace_line(struct server *server, const struct tracee *tracee, const char *call,
		const char *members);
void trace_open(struct server *server, const struct tracee *tracee, const struct open_call *call,
		int result, const char *reason, const char *why);
void trace_event(struct server *server, const struct tracee *tracee, const char *call, int handle,
		 int result, const char *members);

/* The members that say how an event has fared. */
const char *trace_fate(struct server *server, int handle);

/* verdict.c */
int verdict_judge_group(struct server *server, int handle);
int verdict_report(struct server *server);

#endif
