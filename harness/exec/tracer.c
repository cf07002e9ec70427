/*
 * The ptrace escort. It sees forks, execs, exits and signals, and system calls only in programs
 * whose perf_event_open() can be renamed in no other way.
 */
#include "harness/exec/server.h"
#include "harness/exec/trap/shim/tag.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kernel's own results for an interrupted call, which only a tracer sees. */
enum { RESTART_IF_ASKED = -512, RESTART_ALWAYS = -513, RESTART_UNLESS_HANDLED = -514 };

enum { SYSCALL_STOP = SIGTRAP | 0x80, CODE_SEGMENT_64 = 0x33 };

/* A parent that is killed in the middle of a fork never reports it. */
#define PARENT_PATIENCE_NS NS_PER_S

static int trace_request(int request, pid_t tid, uintptr_t data)
{
	return syscall(SYS_ptrace, request, tid, NULL, data) ? -errno : 0;
}

int escort_attach(pid_t pid)
{
	return trace_request(PTRACE_SEIZE, pid,
			     PTRACE_O_EXITKILL | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
				     PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT |
				     PTRACE_O_TRACESYSGOOD);
}

static void resume(const struct tracee *tracee, pid_t tid, int signal)
{
	trace_request(tracee && tracee->stepped ? PTRACE_SYSCALL : PTRACE_CONT, tid,
		      (uintptr_t)signal);
}

static bool get_registers(const struct tracee *tracee, struct user_regs_struct *registers)
{
	*registers = (struct user_regs_struct){ 0 };
	return trace_request(PTRACE_GETREGS, tracee->tid, (uintptr_t)registers) == 0 &&
	       registers->cs == CODE_SEGMENT_64;
}

static void set_registers(const struct tracee *tracee, const struct user_regs_struct *registers)
{
	trace_request(PTRACE_SETREGS, tracee->tid, (uintptr_t)registers);
}

/* This stop comes before any seccomp filter sees the call. */
static void rename_call(struct tracee *tracee)
{
	struct user_regs_struct registers;

	if (!get_registers(tracee, &registers))
		return;
	if (tracee->renamed) {
		registers.orig_rax = SYS_perf_event_open;
		registers.r9 = tracee->saved_register;
	} else if (registers.orig_rax == SYS_perf_event_open && (int64_t)registers.rax == -ENOSYS) {
		tracee->saved_register = registers.r9;
		registers.orig_rax = TAGGED_CALL;
		registers.r9 = CALL_TAG;
	} else {
		return;
	}
	tracee->renamed = !tracee->renamed;
	set_registers(tracee, &registers);
}

/* Whether the call could also have been interrupted with no server in its way. */
static bool may_block(struct server *server, const struct trap *trap)
{
	const int fd = (int)trap->args[0];
	const char *where = fd == AT_FDCWD ? "cwd" : arena_printf(&server->scratch, "fd/%d", fd);
	char path[PATH_MAX];
	struct stat status;

	if (trap->number == SYS_openat) {
		if (tracee_read_string(trap->tracee, trap->args[1], path, sizeof(path)))
			return false;
		where = arena_printf(&server->scratch, "%s/%s", *path == '/' ? "root" : where,
				     path);
		return fstatat(trap->tracee->proc, where, &status, 0) == 0 &&
		       S_ISFIFO(status.st_mode) && !(trap->args[2] & O_NONBLOCK);
	}
	if (trap->number != SYS_read && trap->number != SYS_readv && trap->number != SYS_ioctl)
		return false;
	return fstatat(trap->tracee->proc, where, &status, 0) == 0 && !S_ISREG(status.st_mode) &&
	       !S_ISDIR(status.st_mode);
}

/* A traced task is woken even by signals that it ignores, and these calls then fail. */
static bool fails_on_any_signal(int number)
{
	return number == SYS_epoll_wait || number == SYS_epoll_pwait ||
	       number == SYS_epoll_pwait2 || number == SYS_rt_sigtimedwait || number == SYS_semop ||
	       number == SYS_semtimedop || number == SYS_io_getevents;
}

/* A signal interrupts the wait for the server, even in a call that never fails with EINTR. */
static void prevent_eintr(struct server *server, struct tracee *tracee)
{
	struct user_regs_struct r;

	if (!get_registers(tracee, &r))
		return;
	const uint64_t args[CALL_ARGS] = { r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9 };
	struct trap trap = { .number = (int)r.orig_rax, .tracee = tracee };
	const size_t shift = trap.number == SYS_open;
	bool route = false;

	for (size_t i = 0; i < server->traps.routes.n; i++)
		route |= route_matches(server->traps.routes.v[i].route, trap.number, args,
				       server->traps.first_fd);
	trap.number = shift ? SYS_openat : trap.number;
	trap.args[0] = (uint64_t)AT_FDCWD;
	memcpy(trap.args + shift, args, (CALL_ARGS - shift) * sizeof(*args));

	if ((int64_t)r.rax == RESTART_IF_ASKED && route && !may_block(server, &trap))
		r.rax = (uint64_t)RESTART_ALWAYS;
	else if ((int64_t)r.rax == -EINTR && fails_on_any_signal(trap.number))
		r.rax = (uint64_t)RESTART_UNLESS_HANDLED;
	else
		return;
	set_registers(tracee, &r);
}

static bool has_interpreter(struct server *server, const struct tracee *tracee)
{
	size_t size;
	const char *vector = tracee_file(&server->scratch, tracee, "auxv", &size);
	Elf64_auxv_t entry;

	for (size_t at = 0; at + sizeof(entry) <= size; at += sizeof(entry)) {
		memcpy(&entry, vector + at, sizeof(entry));
		if (entry.a_type == AT_BASE)
			return entry.a_un.a_val;
	}
	return false;
}

/* Go makes its own system calls, even when it is linked with libc. Its note is near the start. */
static bool is_go(const struct tracee *tracee)
{
	static const char note[] = "\4\0\0\0Go\0";
	char start[2 * PAGE_BYTES];
	const int fd = openat(tracee->proc, "exe", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	const ssize_t size = read(fd, start, sizeof(start));

	close(fd);
	return size > 0 && memmem(start, (size_t)size, note, sizeof(note));
}

static bool will_use_shim(struct server *server, const struct tracee *tracee)
{
	size_t size;
	const char *variables = tracee_file(&server->scratch, tracee, "environ", &size);

	for (const char *at = variables; at < variables + size; at += strlen(at) + 1)
		if (strncmp(at, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 && strstr(at, SHIM_PATH))
			return has_interpreter(server, tracee) && !is_go(tracee);
	return false;
}

/* A thread that execs takes over the number of its process's first thread. */
static struct tracee *after_exec(struct server *server, pid_t tid, pid_t former)
{
	struct tracee *tracee = tracee_find(&server->traps.tracees, former),
		      *first = tracee_find(&server->traps.tracees, tid);

	if (!tracee)
		return first;
	if (first && first != tracee)
		tracee_remove(server, first);
	if (former != tid)
		tracee_renumber(tracee, tid);
	const char *name = tracee_file(&server->scratch, tracee, "comm", NULL);

	tracee->stepped = server->entrance == ENTRANCE_PTRACE ||
			  (server->entrance == ENTRANCE_AUTO && !will_use_shim(server, tracee));
	tracee_exec(server, tracee, arena_strndup(&server->scratch, name, strcspn(name, "\n")));
	return tracee;
}

static void release(struct server *server, struct tracee *child, struct tracee *parent)
{
	if (!child->pid)
		tracee_start(server, child, parent);
	if (child->held_until_ns)
		resume(child, child->tid, 0);
	child->held_until_ns = 0;
}

bool escort_release_orphans(struct server *server)
{
	bool waiting = false;

	FOR_EACH_TRACEE(tracee, &server->traps.tracees) {
		if (tracee->held_until_ns && real_now() > tracee->held_until_ns) {
			tracee->stepped = server->entrance != ENTRANCE_NOTIFY;
			release(server, tracee, NULL);
		}
		waiting |= tracee->held_until_ns != 0;
	}
	return waiting;
}

void escort_stopped(struct server *server, pid_t tid, int status)
{
	const int event = status >> 16;
	struct tracee *tracee = tracee_find(&server->traps.tracees, tid), *child;
	int signal = event ? 0 : WSTOPSIG(status);
	uint64_t message = 0;

	if (event)
		trace_request(PTRACE_GETEVENTMSG, tid, (uintptr_t)&message);
	switch (event) {
	case PTRACE_EVENT_FORK:
	case PTRACE_EVENT_VFORK:
	case PTRACE_EVENT_CLONE:
		child = tracee_find(&server->traps.tracees, (pid_t)message);
		if (child || tracee_add(server, (pid_t)message, &child) == 0)
			release(server, child, tracee);
		break;
	case PTRACE_EVENT_EXEC:
		tracee = after_exec(server, tid, (pid_t)message);
		break;
	case PTRACE_EVENT_EXIT:
		if (tracee)
			tracee_end(server, tracee);
		break;
	case PTRACE_EVENT_STOP:
		/* A new thread waits for its parent's report, which says what it inherits. */
		if (!tracee && tracee_add(server, tid, &child) == 0) {
			child->held_until_ns = real_now() + PARENT_PATIENCE_NS;
			return;
		}
		if (WSTOPSIG(status) != SIGTRAP) { /* job control: it stays stopped */
			trace_request(PTRACE_LISTEN, tid, 0);
			return;
		}
		break;
	default:
		if (tracee && signal == SYSCALL_STOP)
			rename_call(tracee);
		else if (tracee)
			prevent_eintr(server, tracee);
	}
	resume(tracee, tid, signal == SYSCALL_STOP ? 0 : signal);
}
