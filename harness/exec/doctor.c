/* Finds out what the host allows. Each probe runs in a child, since a filter may kill it. */
#include "harness/exec/server.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int in_child(int (*attempt)(void))
{
	const pid_t child = fork();
	int status;

	if (child < 0)
		return -errno;
	if (!child) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		/* The raw call, as a sanitizer's _exit() would make calls that nobody serves. */
		syscall(SYS_exit_group, -attempt());
	}
	if (waitpid(child, &status, 0) < 0)
		return -errno;
	return WIFEXITED(status) ? -WEXITSTATUS(status) : -EPERM;
}

static int try_ptrace(void)
{
	const pid_t self = getpid(), child = fork();

	if (child < 0)
		return -errno;
	if (!child) {
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == self)
			pause();
		_exit(0);
	}
	const int err = ptrace(PTRACE_SEIZE, child, NULL, NULL) ? -errno : 0;

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	return err;
}

/* The kernel rejects unknown flags before all else, so this can open nothing. */
static int try_perf_call(void)
{
	return syscall(SYS_perf_event_open, NULL, 0, -1, -1, UINT64_MAX) < 0 && errno != EINVAL
		       ? -errno
		       : 0;
}

static int try_notification(void)
{
	static const struct traps none;

	TRY(filter_install(&none));
	return 0;
}

static int try_memory(void)
{
	const struct tracee self = { .tid = getpid() };
	uint64_t word = 0;

	TRY(tracee_read(&self, (uintptr_t)&self, &word, sizeof(word)));
	return access("/proc/self/fd", R_OK) ? -errno : 0;
}

int probe_ptrace(void)
{
	return in_child(try_ptrace);
}

int probe_perf_call(void)
{
	return prctl(PR_GET_SECCOMP) ? in_child(try_perf_call) : 0;
}

static int add_line(struct arena *arena, strings *lines, const char *what, int err, const char *use)
{
	return strings_push(arena, lines,
			    arena_printf(arena, "%-20s %-4s %s", what, err ? "no" : "yes", use));
}

static const char *choose_default(int base, int tracing, int perf)
{
	if (base)
		return "none: exec cannot run on this host";
	if (!perf)
		return tracing ? "notify, with no escort" : "notify, with the escort";
	return tracing ? "preload, with no escort; static programs cannot be served"
		       : "preload for dynamic programs and ptrace for others, with the escort";
}

int exec_doctor(struct arena *arena, strings *lines, struct diag *diag)
{
	signal(SIGCHLD, SIG_DFL);
	const int notification = in_child(try_notification), memory = in_child(try_memory);
	const int tracing = probe_ptrace(), perf = probe_perf_call();
	const int base = notification ? notification : memory;
	const struct {
		const char *name, *use, *obstacle;
		int err;
	} modes[] = {
		{ "--entrance notify", "serves any program",
		  "the host's filter refuses perf_event_open", perf },
		{ "--entrance preload", "serves programs that use libc's syscall()", "", 0 },
		{ "--entrance ptrace", "serves any program, slowly", "the host refuses ptrace",
		  tracing },
		{ "escort", "follows tasks, and prevents spurious EINTR", "the host refuses ptrace",
		  tracing },
	};

	(void)diag;
	for (size_t i = 0; i < COUNT_OF(modes); i++) {
		const int err = base ? base : modes[i].err;
		const char *obstacle = modes[i].obstacle;

		if (base)
			obstacle = notification ? "seccomp user notification is unavailable"
						: "process_vm_readv or /proc is unavailable";
		TRY(add_line(arena, lines, modes[i].name, err,
			     err ? arena_printf(arena, "%s (%s)", obstacle, strerror(-err))
				 : modes[i].use));
	}
	TRY(strings_push(arena, lines,
			 arena_printf(arena, "default: %s", choose_default(base, tracing, perf))));
	return arena_status(arena, !base);
}
