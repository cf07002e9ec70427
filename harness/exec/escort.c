/*
 * The ptrace escort. It sees forks, execs, exits and signals, and system calls only in programs
 * whose perf_event_open() can be renamed in no other way.
 */
#include "harness/exec/server.h"
#include "harness/exec/shim/tag.h"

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

static void resume(const struct guest *guest, pid_t tid, int signal)
{
	trace_request(guest && guest->stepped ? PTRACE_SYSCALL : PTRACE_CONT, tid,
		      (uintptr_t)signal);
}

static bool get_registers(const struct guest *guest, struct user_regs_struct *registers)
{
	*registers = (struct user_regs_struct){ 0 };
	return trace_request(PTRACE_GETREGS, guest->tid, (uintptr_t)registers) == 0 &&
	       registers->cs == CODE_SEGMENT_64;
}

static void set_registers(const struct guest *guest, const struct user_regs_struct *registers)
{
	trace_request(PTRACE_SETREGS, guest->tid, (uintptr_t)registers);
}

/* This stop comes before any seccomp filter sees the call. */
static void rename_call(struct guest *guest)
{
	struct user_regs_struct registers;

	if (!get_registers(guest, &registers))
		return;
	if (guest->renamed) {
		registers.orig_rax = SYS_perf_event_open;
		registers.r9 = guest->saved_register;
	} else if (registers.orig_rax == SYS_perf_event_open && (int64_t)registers.rax == -ENOSYS) {
		guest->saved_register = registers.r9;
		registers.orig_rax = TAGGED_CALL;
		registers.r9 = CALL_TAG;
	} else {
		return;
	}
	guest->renamed = !guest->renamed;
	set_registers(guest, &registers);
}

/* Whether the call could also have been interrupted with no server in its way. */
static bool may_block(struct server *server, const struct route *route, const struct trap *trap)
{
	const int fd = (int)trap->args[0];
	const char *where = fd == AT_FDCWD ? "cwd" : arena_printf(&server->scratch, "fd/%d", fd);
	char path[PATH_MAX];
	struct stat status;

	if (route->serve == serve_open) {
		if (guest_read_string(trap->guest, trap->args[1], path, sizeof(path)))
			return false;
		where = arena_printf(&server->scratch, "%s/%s", *path == '/' ? "root" : where,
				     path);
		return fstatat(trap->guest->proc, where, &status, 0) == 0 &&
		       S_ISFIFO(status.st_mode) && !(trap->args[2] & O_NONBLOCK);
	}
	if (route->serve != serve_read && route->serve != serve_readv &&
	    route->serve != serve_ioctl)
		return false;
	return fstatat(trap->guest->proc, where, &status, 0) == 0 && !S_ISREG(status.st_mode) &&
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
static void prevent_eintr(struct server *server, struct guest *guest)
{
	struct user_regs_struct r;

	if (!get_registers(guest, &r))
		return;
	const uint64_t args[CALL_ARGS] = { r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9 };
	struct trap trap = { .number = (int)r.orig_rax, .guest = guest };
	const struct route *route = route_match(server, args, &trap);

	if ((int64_t)r.rax == RESTART_IF_ASKED && route && !may_block(server, route, &trap))
		r.rax = (uint64_t)RESTART_ALWAYS;
	else if ((int64_t)r.rax == -EINTR && fails_on_any_signal(trap.number))
		r.rax = (uint64_t)RESTART_UNLESS_HANDLED;
	else
		return;
	set_registers(guest, &r);
}

static bool has_interpreter(struct server *server, const struct guest *guest)
{
	size_t size;
	const char *vector = guest_file(server, guest, "auxv", &size);
	Elf64_auxv_t entry;

	for (size_t at = 0; at + sizeof(entry) <= size; at += sizeof(entry)) {
		memcpy(&entry, vector + at, sizeof(entry));
		if (entry.a_type == AT_BASE)
			return entry.a_un.a_val;
	}
	return false;
}

/* Go makes its own system calls, even when it is linked with libc. Its note is near the start. */
static bool is_go(const struct guest *guest)
{
	static const char note[] = "\4\0\0\0Go\0";
	char start[2 * PAGE_BYTES];
	const int fd = openat(guest->proc, "exe", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	const ssize_t size = read(fd, start, sizeof(start));

	close(fd);
	return size > 0 && memmem(start, (size_t)size, note, sizeof(note));
}

static bool will_use_shim(struct server *server, const struct guest *guest)
{
	size_t size;
	const char *variables = guest_file(server, guest, "environ", &size);

	for (const char *at = variables; at < variables + size; at += strlen(at) + 1)
		if (strncmp(at, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 && strstr(at, SHIM_PATH))
			return has_interpreter(server, guest) && !is_go(guest);
	return false;
}

/* A thread that execs takes over the number of its process's first thread. */
static struct guest *after_exec(struct server *server, pid_t tid, pid_t former)
{
	struct guest *guest = guest_find(server, former), *first = guest_find(server, tid);

	if (!guest)
		return first;
	if (first && first != guest)
		guest_remove(server, first);
	if (former != tid)
		guest_renumber(guest, tid);
	const char *name = guest_file(server, guest, "comm", NULL);

	guest->stepped = server->entrance == ENTRANCE_PTRACE ||
			 (server->entrance == ENTRANCE_AUTO && !will_use_shim(server, guest));
	guest_exec(server, guest, arena_strndup(&server->scratch, name, strcspn(name, "\n")));
	return guest;
}

static void release(struct server *server, struct guest *child, struct guest *parent)
{
	if (!child->pid)
		guest_start(server, child, parent);
	if (child->held_until_ns)
		resume(child, child->tid, 0);
	child->held_until_ns = 0;
}

bool escort_release_orphans(struct server *server)
{
	bool waiting = false;

	FOR_EACH_GUEST(guest, server) {
		if (guest->held_until_ns && real_now() > guest->held_until_ns) {
			guest->stepped = server->entrance != ENTRANCE_NOTIFY;
			release(server, guest, NULL);
		}
		waiting |= guest->held_until_ns != 0;
	}
	return waiting;
}

void escort_stopped(struct server *server, pid_t tid, int status)
{
	const int event = status >> 16;
	struct guest *guest = guest_find(server, tid), *child;
	int signal = event ? 0 : WSTOPSIG(status);
	uint64_t message = 0;

	if (event)
		trace_request(PTRACE_GETEVENTMSG, tid, (uintptr_t)&message);
	switch (event) {
	case PTRACE_EVENT_FORK:
	case PTRACE_EVENT_VFORK:
	case PTRACE_EVENT_CLONE:
		child = guest_find(server, (pid_t)message);
		if (child || guest_add(server, (pid_t)message, &child) == 0)
			release(server, child, guest);
		break;
	case PTRACE_EVENT_EXEC:
		guest = after_exec(server, tid, (pid_t)message);
		break;
	case PTRACE_EVENT_EXIT:
		if (guest)
			guest_end(server, guest);
		break;
	case PTRACE_EVENT_STOP:
		/* A new thread waits for its parent's report, which says what it inherits. */
		if (!guest && guest_add(server, tid, &child) == 0) {
			child->held_until_ns = real_now() + PARENT_PATIENCE_NS;
			return;
		}
		if (WSTOPSIG(status) != SIGTRAP) { /* job control: it stays stopped */
			trace_request(PTRACE_LISTEN, tid, 0);
			return;
		}
		break;
	default:
		if (guest && signal == SYSCALL_STOP)
			rename_call(guest);
		else if (guest)
			prevent_eintr(server, guest);
	}
	resume(guest, tid, signal == SYSCALL_STOP ? 0 : signal);
}
