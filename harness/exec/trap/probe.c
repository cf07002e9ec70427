/* Each probe runs in a child, since a filter may kill it. */
#include "harness/exec/trap/probe.h"

#include "harness/exec/trap/arch.h"
#include "harness/exec/trap/filter.h"

#include <signal.h>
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
	static const struct routes none;

	TRY(filter_install(&none, 0));
	return 0;
}

static int try_memory(void)
{
	const struct tracee self = { .tid = getpid() };
	uint64_t word = 0;

	TRY(tracee_read(&self, (uintptr_t)&self, &word, sizeof(word)));
	return access("/proc/self/fd", R_OK) ? -errno : 0;
}

static void leave_at_fault(int signal)
{
	(void)signal;
	_exit(0);
}

static int try_counter_read(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = leave_at_fault }, NULL);
	return arch_try_counter_read() ? -EPERM : -ENOSYS;
}

int probe_notification(void)
{
	return in_child(try_notification);
}

int probe_memory(void)
{
	return in_child(try_memory);
}

int probe_counter_fault(void)
{
	return in_child(try_counter_read);
}

int probe_ptrace(void)
{
	return in_child(try_ptrace);
}

int probe_perf_call(void)
{
	return prctl(PR_GET_SECCOMP) ? in_child(try_perf_call) : 0;
}
