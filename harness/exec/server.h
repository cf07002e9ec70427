/* The server's own objects. Private to this folder. */
#ifndef PMUSIM_HARNESS_EXEC_SERVER_H
#define PMUSIM_HARNESS_EXEC_SERVER_H

#include "core/base/number.h"
#include "harness/exec/exec.h"
#include "harness/exec/tree.h"
#include "sim/inspect.h"

#include <signal.h>
#include <sys/types.h>

enum { CALL_ARGS = 6, PAGE_BYTES = 4096 };

/* Answers to a trapped call, beside a result or a negative errno. TRY passes them on. */
enum { CALL_PASS = -5000, /* the kernel is to run it */ CALL_ANSWERED = -5001 };

/* A real thread. */
struct guest {
	pid_t tid, process;
	int pid; /* of its simulated task; 0 before that starts and after it ends */
	int proc; /* its folder in /proc, which cannot come to mean another thread */
	int next_fd; /* where the search for a free descriptor goes on */
	struct cpuset allowed;
	int cpu;
	bool placed; /* its simulated task is on a CPU */

	uint64_t held_until_ns; /* it is stopped until its parent's fork is reported; else 0 */
	bool stepped; /* it stops at every system call */
	bool renamed; /* it is in a perf_event_open() that we tagged */
	uint64_t saved_register;

	uint64_t run_ns; /* real clock: its CPU time so far */
	uint64_t wake_ns, real_wake_ns; /* virtual clock: the end of its sleep; else 0 */
	bool aged; /* virtual time has passed while it was counted */
};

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
	struct tree tree;
	const struct entry *last_file; /* the one last asked about, or NULL */
	int last_memfd; /* with its bytes */

	enum entrance entrance; /* AUTO here means preload or ptrace, chosen at each exec */
	bool escort;
	int first_fd;
	int listener, signals, closes, channel;
	sigset_t program_mask;
	struct sigaction program_sigchld;
	pid_t self, program;
	bool ended; /* the program has */
	uint64_t limits_met;

	VEC(struct guest *) guests;
	VEC(struct served_event) events; /* by the simulator's handle */
	VEC(int) doubted; /* handles, in the order of their closes */
	size_t open_events;
	VEC(struct finding) findings;
	VEC(int) counted_pids; /* tasks on which a bound event did run */

	uint64_t started_ns, burst_ns;
};

/* A system call that waits for an answer. A path call's arguments are those of its *at() form. */
struct trap {
	uint64_t id;
	int number;
	uint64_t args[CALL_ARGS];
	struct guest *guest;
};

#define FOR_EACH_GUEST(guest, server) \
	for (struct guest **next_guest = (server)->guests.v, *(guest); \
	     (server)->guests.n && next_guest < (server)->guests.v + (server)->guests.n && \
	     ((guest) = *next_guest); \
	     next_guest++)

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
enum route_flag {
	ROUTE_FD = 1, /* only if `fd_arg` is in the reserved range, or is AT_FDCWD */
	ROUTE_NO_FOLDER = 2, /* a path call that has no folder argument */
	ROUTE_VIRTUAL = 4, /* only under the virtual clock */
	ROUTE_UNESCORTED = 8,
};

struct route {
	int number;
	int (*serve)(struct server *server, const struct trap *trap);
	uint32_t flags;
	uint32_t fd_arg;
	struct {
		uint32_t arg, mask, value;
	} only; /* a further condition, if the mask is not 0 */
};

/* The routes in use one by one, starting from NULL. */
const struct route *route_next(const struct server *server, const struct route *route);

/* Fills in the arguments of the trap, if the filter traps such a call. */
const struct route *route_match(const struct server *server, const uint64_t args[CALL_ARGS],
				struct trap *trap);

/* filter.c: puts the calling process under the filter, and returns the listener. */
int filter_install(const struct server *server);

/* guest.c */
struct guest *guest_find(const struct server *server, pid_t tid);
int guest_add(struct server *server, pid_t tid, struct guest **out);
void guest_remove(struct server *server, struct guest *guest);
bool guest_is_gone(const struct guest *guest);
int guest_renumber(struct guest *guest, pid_t tid);
const char *guest_file(struct server *server, const struct guest *guest, const char *name,
		       size_t *length);
int guest_read(const struct guest *guest, uint64_t address, void *buffer, size_t size);
int guest_write(const struct guest *guest, uint64_t address, const void *bytes, size_t size);
int guest_read_string(const struct guest *guest, uint64_t address, char *buffer, size_t size);

/* lifecycle.c */
int guest_start(struct server *server, struct guest *guest, struct guest *parent);
struct guest *guest_adopt(struct server *server, pid_t tid, bool known_ours);
void guest_exec(struct server *server, struct guest *guest, const char *name);
void guest_end(struct server *server, struct guest *guest);
int serve_arrival(struct server *server, const struct trap *trap);
int serve_exec(struct server *server, const struct trap *trap);
int serve_exit(struct server *server, const struct trap *trap);
int serve_get_affinity(struct server *server, const struct trap *trap);
int serve_set_affinity(struct server *server, const struct trap *trap);

/* escort.c */
int escort_attach(pid_t pid);
void escort_stopped(struct server *server, pid_t tid, int status);

/* Lets go of threads whose parents never reported. Returns whether any is still held. */
bool escort_release_orphans(struct server *server);

/* clock.c */
uint64_t real_now(void);

/* Brings the simulator up to date, and leaves only `caller`, which may be NULL, on a CPU. */
void clock_sync(struct server *server, struct guest *caller);
void clock_note_exec(struct server *server, struct guest *guest);
void clock_note_exit(struct server *server, struct guest *guest);
void clock_note_reading(struct server *server, struct guest *caller, int handle);

/* Opens `path` below the clock's folder, and gives the file's text. */
int clock_open(struct server *server, struct guest *caller, const char *path, const char **text);
int serve_sleep(struct server *server, const struct trap *trap);
void guest_place(struct server *server, struct guest *guest, int cpu);

/* clock_real.c */
void clock_follow_host(struct server *server, const struct guest *caller);

/* descriptors.c */
enum descriptor_kind { DESCRIPTOR_EVENT, DESCRIPTOR_FOLDER, DESCRIPTOR_FILE };

int descriptor_new(const struct server *server, enum descriptor_kind kind, size_t number,
		   const void *bytes, size_t size);

/* The number that it was made with, or CALL_PASS if it is not one of ours of that kind. */
int descriptor_number(const struct server *server, const struct guest *guest, uint64_t fd,
		      enum descriptor_kind kind);
int descriptor_reopen(const struct guest *guest, uint64_t fd);

/* Answers the call with a copy of `fd`, at `lowest` or above, and closes `fd`. */
int descriptor_give(struct server *server, const struct trap *trap, int fd, int lowest,
		    bool cloexec);
int serve_dup(struct server *server, const struct trap *trap);
int serve_dup_onto(struct server *server, const struct trap *trap);

/* holders.c: the life of an event's memfd. */
int event_back(struct server *server, int handle);
int event_share(const struct served_event *event);
int event_handle(const struct server *server, const struct guest *guest, uint64_t fd);
void event_publish(struct server *server, int handle);
void event_discard(struct server *server, int handle);

/* Closes the events that nothing holds any more; with `all`, every one. */
void events_settle(struct server *server, bool all);

/* open.c */
int serve_perf_open(struct server *server, const struct trap *trap);

/* events.c */
int serve_read(struct server *server, const struct trap *trap);
int serve_readv(struct server *server, const struct trap *trap);
int serve_ioctl(struct server *server, const struct trap *trap);
int serve_mmap(struct server *server, const struct trap *trap);
int serve_prctl(struct server *server, const struct trap *trap);

/* paths.c */
int serve_open(struct server *server, const struct trap *trap);
int serve_stat(struct server *server, const struct trap *trap);
int serve_fstat(struct server *server, const struct trap *trap);
int serve_statx(struct server *server, const struct trap *trap);
int serve_access(struct server *server, const struct trap *trap);
int serve_readlink(struct server *server, const struct trap *trap);
int serve_getxattr(struct server *server, const struct trap *trap);
int serve_getdents(struct server *server, const struct trap *trap);
int serve_lseek(struct server *server, const struct trap *trap);

/* trace.c: `members` are further JSON members, each led by a comma. */
void trace_line(struct server *server, const struct guest *guest, const char *call,
		const char *members);
void trace_open(struct server *server, const struct guest *guest, const struct open_call *call,
		int result, const char *reason, const char *why);
void trace_event(struct server *server, const struct guest *guest, const char *call, int handle,
		 int result, const char *members);

/* The members that say how an event has fared. */
const char *trace_fate(struct server *server, int handle);

/* verdict.c */
int verdict_judge_group(struct server *server, int handle);
int verdict_report(struct server *server);

#endif
