#include "host/tasks.h"

#include "host/clock.h"
#include "host/sysfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How often a task that is no child of ours is looked at, to see whether it has ended. */
#define NAP_NS (50 * NS_PER_MS)
/* A command that got the same Ctrl-C has this long to end by itself, and then to obey SIGTERM. */
#define INTERRUPT_GRACE_NS (500 * NS_PER_MS)
#define TERMINATE_GRACE_NS (5 * NS_PER_S)

/* Under the virtual clock, opening a file lets time pass, and its content is the time. */
static uint64_t use_virtual_clock(const struct tasks *tasks, const char *verb, uint64_t length_ns)
{
	struct arena scratch = { 0 };
	const char *text =
		sysfs_text(&scratch, verb ? arena_printf(&scratch, "%s/%s/%" PRIu64 "ns",
							 tasks->clock_folder, verb, length_ns)
					  : arena_printf(&scratch, "%s/now", tasks->clock_folder));
	const uint64_t now = text ? strtoull(text, NULL, 10) : clock_now();

	arena_free(&scratch);
	return now;
}

uint64_t tasks_now(const struct tasks *tasks)
{
	return tasks->clock_folder ? use_virtual_clock(tasks, NULL, 0) : clock_now();
}

static struct child *find_child(const struct tasks *tasks, int pid)
{
	for (size_t i = 0; i < tasks->children.n; i++)
		if (tasks->children.v[i].pid == pid)
			return &tasks->children.v[i];
	return NULL;
}

static uint64_t nanoseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

static void close_pipes(struct child *child)
{
	if (child->held) {
		const int ends[] = { child->gate[0], child->gate[1], child->answer };

		for (size_t i = 0; i < COUNT_OF(ends); i++)
			if (ends[i] >= 0)
				close(ends[i]);
	}
	child->held = false;
}

static bool reap(struct child *child, int options, struct task_end *end)
{
	struct rusage usage = { 0 };
	int status = 0;

	if (TEMP_FAILURE_RETRY(wait4(child->pid, &status, options, &usage)) == 0)
		return false;
	*end = (struct task_end){ WIFSIGNALED(status) ? 128 + WTERMSIG(status)
						      : WEXITSTATUS(status),
				  nanoseconds(usage.ru_utime), nanoseconds(usage.ru_stime) };
	if (child->stand_in && end->status == 128 + SIGALRM)
		end->status = 0;
	close_pipes(child);
	child->pid = 0;
	return true;
}

bool task_has_ended(int pid)
{
	struct arena scratch = { 0 };
	const char *stat = sysfs_text(&scratch, arena_printf(&scratch, "/proc/%d/stat", pid));
	const char *state = stat ? strrchr(stat, ')') : NULL;
	const bool ended = !scratch.failed && (!state || strncmp(state, ") Z", 3) == 0);

	arena_free(&scratch);
	return ended;
}

static bool has_ended(struct tasks *tasks, int pid, struct task_end *end)
{
	struct child *child = pid ? find_child(tasks, pid) : NULL;

	return child ? reap(child, WNOHANG, end) : pid && task_has_ended(pid);
}

/* The caller blocks the signals of `wakers`. */
static int watch(struct tasks *tasks, const struct wait *wait, const sigset_t *wakers,
		 bool heed_interrupts, struct task_end *end)
{
	for (;;) {
		const uint64_t now = clock_now();

		if (has_ended(tasks, wait->pid, end))
			return WAKE_EXIT;
		if (heed_interrupts && tasks->interrupt && *tasks->interrupt)
			return WAKE_INTERRUPT;
		if (now >= wait->deadline_ns)
			return WAKE_DEADLINE;
		const struct timespec nap = { 0, (long)MIN(wait->deadline_ns - now, NAP_NS) };

		if (wait->busy)
			clock_spin();
		/* With a flag to say so, other signals, such as a stop and continue, are no
		 * interrupt. */
		if (!wait->busy && sigtimedwait(wakers, NULL, &nap) < 0 && errno == EINTR &&
		    heed_interrupts && !tasks->interrupt)
			return WAKE_INTERRUPT;
	}
}

static int wait_in_real_time(struct tasks *tasks, const struct wait *wait, bool heed_interrupts,
			     struct task_end *end)
{
	sigset_t wakers, before;

	sigemptyset(&wakers);
	if (wait->pid)
		sigaddset(&wakers, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &wakers, &before);
	const int wake = watch(tasks, wait, &wakers, heed_interrupts, end);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return wake;
}

int tasks_sleep(const struct tasks *tasks, uint64_t deadline_ns, int fd)
{
	struct pollfd watched = { .fd = fd, .events = POLLIN };
	int wake = WAKE_DEADLINE;
	sigset_t all, before;

	/* Signals come only within the call, so that none slips in between it and the flag. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	for (uint64_t now = clock_now(); wake == WAKE_DEADLINE; now = clock_now()) {
		const uint64_t left = deadline_ns - now;
		const struct timespec time = { (time_t)(left / NS_PER_S), (long)(left % NS_PER_S) };

		if (tasks->interrupt && *tasks->interrupt)
			wake = WAKE_INTERRUPT;
		else if (now >= deadline_ns || watched.revents)
			break;
		else if (ppoll(&watched, 1, &time, &before) < 0 && !tasks->interrupt)
			wake = WAKE_INTERRUPT;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return wake;
}

int tasks_wait(struct tasks *tasks, const struct wait *wait, struct task_end *end)
{
	if (!tasks->clock_folder && !wait->pid && !wait->busy)
		return tasks_sleep(tasks, wait->deadline_ns, -1);
	if (!tasks->clock_folder || wait->deadline_ns == NO_DEADLINE)
		return wait_in_real_time(tasks, wait, true, end);
	const uint64_t now = tasks_now(tasks),
		       length_ns = wait->deadline_ns - MIN(now, wait->deadline_ns);

	/* Another task lives in real time, so the virtual clock must not run away from it. */
	if (wait->pid) {
		const int wake = wait_in_real_time(
			tasks,
			&(struct wait){ add_saturating(clock_now(), length_ns), wait->pid, false },
			true, end);

		if (wake != WAKE_DEADLINE)
			return wake;
	}
	const uint64_t later = wait->pid ? tasks_now(tasks) : now;

	use_virtual_clock(tasks, wait->busy ? "run" : "sleep",
			  wait->deadline_ns - MIN(later, wait->deadline_ns));
	return wait_in_real_time(tasks, &(struct wait){ .pid = wait->pid }, true, end);
}

int task_pin(int pid, int cpu)
{
	cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = { 0 };

	if (cpu < 0 || cpu >= MAX_CPUS)
		return -EINVAL;
	CPU_SET_S((size_t)cpu, sizeof(set), set);
	return sched_setaffinity(pid, sizeof(set), set) ? -errno : 0;
}

/* The stand-in has to exec too, since that is what starts its counters. */
static _Noreturn void be_child(const struct command *command, int gate, int answer)
{
	static const char *const spinner[] = { "/bin/sh", "-c", "while :; do :; done", NULL };
	const char *const *given = command->argv ? command->argv : spinner;
	const uint64_t microseconds = MAX(
		(command->duration_ns == NO_DEADLINE ? NS_PER_S : command->duration_ns) / NS_PER_US,
		1);
	const struct itimerval timer = { .it_value = { (time_t)(microseconds / 1000000),
						       (suseconds_t)(microseconds % 1000000) } };
	char *const *argv;
	char go;

	/* execvp leaves its arguments alone, though its prototype does not say so. */
	memcpy(&argv, &given, sizeof(argv));
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) == 1) {
		if (!command->argv)
			setitimer(ITIMER_REAL, &timer, NULL);
		execvp(given[0], argv);
		const int err = errno;

		if (write(answer, &err, sizeof(err)) < 0)
			_exit(126);
	}
	_exit(127);
}

static int start_child(const struct command *command, struct child *child)
{
	int answer[2] = { -1, -1 };

	*child = (struct child){ .held = true, .gate = { -1, -1 }, .stand_in = !command->argv };
	child->pid = pipe2(child->gate, O_CLOEXEC) || pipe2(answer, O_CLOEXEC) ? -1 : fork();
	const int failure = errno;

	if (child->pid == 0) {
		close(child->gate[1]);
		be_child(command, child->gate[0], answer[1]);
	}
	if (answer[1] >= 0)
		close(answer[1]);
	child->answer = answer[0];
	if (child->pid > 0)
		return child->pid;
	close_pipes(child);
	child->pid = 0;
	return -failure;
}

int tasks_spawn(struct tasks *tasks, const struct command *command, struct diag *diag)
{
	struct task_end unused;

	if (!find_child(tasks, 0))
		PUSH(tasks->arena, tasks->children, (struct child){ 0 });
	struct child *slot = find_child(tasks, 0);
	const int pid = slot ? start_child(command, slot) : -ENOMEM;

	if (pid < 0)
		return FAIL_AS(-EIO, diag, NOWHERE, "cannot start a task: %s", strerror(-pid));
	const int err = command->cpu < 0 ? 0 : task_pin(pid, command->cpu);

	if (!err)
		return pid;
	tasks_terminate(tasks, pid, &unused);
	return FAIL_AS(err, diag, NOWHERE, "cannot move the task to CPU %d: %s", command->cpu,
		       strerror(-err));
}

int tasks_release(struct tasks *tasks, int pid)
{
	struct child *child = pid ? find_child(tasks, pid) : NULL;
	int failure = 0;

	if (!child || !child->held)
		return -ESRCH;
	if (write(child->gate[1], "", 1) < 0 ||
	    TEMP_FAILURE_RETRY(read(child->answer, &failure, sizeof(failure))) < 0)
		failure = errno;
	close_pipes(child);
	return -failure;
}

static bool ends_within(struct tasks *tasks, int pid, uint64_t ns, struct task_end *end)
{
	return wait_in_real_time(tasks,
				 &(struct wait){ .deadline_ns = clock_now() + ns, .pid = pid },
				 false, end) == WAKE_EXIT;
}

void tasks_terminate(struct tasks *tasks, int pid, struct task_end *end)
{
	struct child *child = pid ? find_child(tasks, pid) : NULL;

	if (!child || (tasks->interrupt && *tasks->interrupt &&
		       ends_within(tasks, pid, INTERRUPT_GRACE_NS, end)))
		return;
	if (!child->held && kill(pid, SIGTERM) == 0 &&
	    ends_within(tasks, pid, TERMINATE_GRACE_NS, end))
		return;
	kill(pid, SIGKILL);
	reap(child, 0, end);
}

static int add_threads(struct arena *arena, const char *process, threads *out)
{
	strings names = { 0 };

	TRY(sysfs_list(arena, arena_printf(arena, "/proc/%s/task", process), &names));
	for (size_t i = 0; i < names.n; i++) {
		const char *name = sysfs_text(
			arena, arena_printf(arena, "/proc/%s/task/%s/comm", process, names.v[i]));

		if (name)
			PUSH(arena, *out,
			     (struct thread){ (int)strtol(names.v[i], NULL, 10), name });
	}
	return arena_status(arena, 0);
}

int task_threads(int pid, struct arena *arena, threads *out)
{
	const size_t before = out->n;
	strings processes = { 0 };
	uint64_t number;

	if (pid < 0)
		TRY(sysfs_list(arena, "/proc", &processes));
	else
		PUSH(arena, processes, arena_printf(arena, "%d", pid ? pid : (int)getpid()));
	for (size_t i = 0; i < processes.n; i++)
		if (parse_u64(processes.v[i], &number))
			TRY(add_threads(arena, processes.v[i], out));
	return out->n > before ? 0 : -ESRCH;
}
