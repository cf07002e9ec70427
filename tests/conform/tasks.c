/* How events follow tasks through fork, threads, exec, exit, signals and migration. */
#include "tests/conform/conform.h"

#include <pthread.h>

#define COUNTER(...) HARDWARE(.read_format = TIMES, __VA_ARGS__)
#define GROUP (PERF_FORMAT_GROUP | TIMES)

enum { WORK_MS = 20, MORE_THAN_FIT = 16 };
enum order { WORK, EXEC, FAIL_TO_EXEC, FORK_WORKER, DISABLE_OWN, EXIT };

/* A child that takes orders through one pipe and answers through another. */
struct puppet {
	pid_t pid;
	int orders, answers;
};

static uint64_t words[16];

static void work(void)
{
	spin(WORK_MS);
}

static _Noreturn void obey(int orders, int answers)
{
	char order = 0, in[16], out[16];

	snprintf(in, sizeof(in), "%d", orders);
	snprintf(out, sizeof(out), "%d", answers);
	while (write(answers, "", 1) == 1 && read(orders, &order, 1) == 1 && order != EXIT) {
		if (order == WORK)
			work();
		else if (order == FORK_WORKER)
			signal_from(work);
		else if (order == DISABLE_OWN)
			prctl(PR_TASK_PERF_EVENTS_DISABLE);
		else
			execl(order == EXEC ? "/proc/self/exe" : "/proc/self/none", "puppet", in,
			      out, NULL);
	}
	_exit(0);
}

static void await(struct puppet puppet)
{
	char answer;

	if (read(puppet.answers, &answer, 1) < 0)
		outcome("puppet", -1);
}

static struct puppet puppet_start(void)
{
	int down[2], up[2];

	if (pipe(down) || pipe(up))
		_exit(1);
	const struct puppet puppet = { fork_or_stop(), down[1], up[0] };

	if (!puppet.pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		obey(down[0], up[1]);
	}
	close(down[0]);
	close(up[1]);
	await(puppet);
	return puppet;
}

static void tell(struct puppet puppet, enum order order)
{
	if (write(puppet.orders, &(char){ (char)order }, 1) == 1)
		await(puppet);
	if (order == EXIT)
		waitpid(puppet.pid, NULL, 0);
}

static int open_on(struct puppet puppet, const struct perf_event_attr *attr, int group)
{
	return event_open(attr, puppet.pid, -1, group, 0);
}

/* Whether an event runs for most of the work that an order causes. */
static bool sees(int fd, struct puppet puppet, enum order order)
{
	const uint64_t before = reading_of(fd).running;

	tell(puppet, order);
	return reading_of(fd).running > before + WORK_MS * MS * 3 / 4;
}

static void other_task(void)
{
	const struct puppet child = puppet_start();
	const int fd = open_on(child, COUNTER(), -1);

	outcome("open", fd);
	truth("sees its task", sees(fd, child, WORK));
	const uint64_t before = reading_of(fd).enabled;

	work();
	truth("gains no time while its task sleeps", reading_of(fd).enabled < before + 5 * MS);
	truth("sees its task's child", sees(fd, child, FORK_WORKER));
	tell(child, DISABLE_OWN);
	truth("ignores its task's prctl", sees(fd, child, WORK));
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	truth("obeys its owner's prctl", !sees(fd, child, WORK));
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	tell(child, EXEC);
	truth("survives an exec", sees(fd, child, WORK));
	tell(child, EXIT);
}

static void inheritance(void)
{
	const struct puppet older = puppet_start();
	const int fd = open_self(COUNTER(.inherit = 1));
	const int threads_only = open_self(COUNTER(.inherit = 1, .inherit_thread = 1));
	const struct puppet child = puppet_start();

	truth("sees an older child", sees(fd, older, WORK));
	truth("sees a living child", sees(fd, child, WORK));
	truth("sees a grandchild", sees(fd, child, FORK_WORKER));
	truth("inherit_thread sees a child", sees(threads_only, child, WORK));
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	truth("disable reaches the child", !sees(fd, child, WORK));
	const struct puppet late = puppet_start();

	truth("a child born meanwhile starts disabled", !sees(fd, late, WORK));
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	truth("enable reaches it", sees(fd, late, WORK));
	tell(child, DISABLE_OWN);
	truth("a child's prctl leaves its copy alone", sees(fd, child, WORK));
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	const struct reading before = reading_of(fd);

	tell(late, EXIT);
	const struct reading after = reading_of(fd);

	truth("a child's exit keeps the totals", memcmp(&before, &after, sizeof(after)) == 0);
	ioctl(fd, PERF_EVENT_IOC_RESET, 0);
	truth("reset keeps the counts of dead children", reading_of(fd).count > 0);
	truth("and clears those of the living", reading_of(fd).count < after.count);
	tell(child, EXIT);
	tell(older, EXIT);
}

static void inherited_group(void)
{
	const int leader = open_self(HARDWARE(.inherit = 1, .read_format = GROUP));
	const int member = open_member(COUNTER(.inherit = 1), leader);
	const struct puppet child = puppet_start();

	truth("member sees a child", sees(member, child, WORK));
	number("read", read(leader, words, sizeof(words)));
	const int late = open_member(COUNTER(.inherit = 1), leader);

	truth("a later member sees that child", sees(late, child, WORK));
	number("read while the child's group differs", read(leader, words, sizeof(words)));
	close(late);
	number("read once the later member is closed", read(leader, words, sizeof(words)));
	tell(child, EXIT);
	number("read after the child's exit", read(leader, words, sizeof(words)));
}

static void executing(void)
{
	const struct puppet child = puppet_start();
	const int armed = open_on(child, COUNTER(.disabled = 1, .enable_on_exec = 1), -1);
	const int removed =
		open_on(child, TASK_CLOCK(.read_format = TIMES, .remove_on_exec = 1), -1);
	const int orphan = open_on(child, TASK_CLOCK(.read_format = TIMES), removed);
	const int leader = open_on(child, TASK_CLOCK(.read_format = GROUP), -1);

	open_on(child, TASK_CLOCK(.remove_on_exec = 1), leader);
	map_pages(removed, 1);
	truth("enable_on_exec waits", !sees(armed, child, WORK));
	tell(child, FAIL_TO_EXEC);
	truth("a failed exec enables", sees(armed, child, WORK));
	truth("a failed exec removes", !sees(removed, child, WORK));
	tell(child, EXEC);
	truth("an exec enables", sees(armed, child, WORK));
	truth("an exec removes", !sees(removed, child, WORK));
	truth("a removed event keeps its count", reading_of(removed).count > 0);
	polls("poll of a removed event", removed, 0);
	outcome("enable of a removed event", ioctl(removed, PERF_EVENT_IOC_ENABLE, 0));
	truth("it then counts", sees(removed, child, WORK));
	opens("it takes a member", open_on(child, TASK_CLOCK(), removed));
	truth("its member goes on", sees(orphan, child, WORK));
	number("group that lost a member", read(leader, words, sizeof(words)));
	ioctl(armed, PERF_EVENT_IOC_DISABLE, 0);
	tell(child, EXEC);
	truth("a second exec enables", sees(armed, child, WORK));
	tell(child, EXIT);
}

static void exec_in_child(void)
{
	const int armed = open_self(COUNTER(.disabled = 1, .enable_on_exec = 1, .inherit = 1));
	const int removed = open_self(COUNTER(.remove_on_exec = 1, .inherit = 1));
	const struct puppet first = puppet_start();

	tell(first, EXEC);
	truth("enables the child's copy", sees(armed, first, WORK));
	truth("which its own child inherits", sees(armed, first, FORK_WORKER));
	truth("removes the child's copy", !sees(removed, first, WORK));
	tell(first, EXIT);
	truth("leaves the parent's disabled", !advances(armed));
	truth("leaves the parent's in place", advances(removed));
	const struct puppet second = puppet_start();

	tell(second, EXEC);
	truth("works for the next child too", sees(armed, second, WORK));
	tell(second, EXIT);
}

static void exiting(void)
{
	const struct puppet child = puppet_start();
	const int leader = open_on(child, HARDWARE(.read_format = GROUP), -1);
	const int member = open_on(child, COUNTER(), leader);
	siginfo_t info;

	map_pages(member, 1);
	tell(child, WORK);
	polls("poll while it lives", member, 0);
	kill(child.pid, SIGKILL);
	waitid(P_PID, (id_t)child.pid, &info, WEXITED | WNOWAIT);
	polls("poll once it is dead", member, 0);
	opens("open on a zombie", open_on(child, HARDWARE(), -1));
	waitpid(child.pid, NULL, 0);
	opens("open on a reaped task", open_on(child, HARDWARE(), -1));
	opens("member for the dead task's group", open_on(child, HARDWARE(), leader));
	opens("FD_NO_GROUP with the dead task's event",
	      event_open(HARDWARE(), 0, -1, leader, PERF_FLAG_FD_NO_GROUP));
	truth("the count stays", reading_of(member).count > 0);
	truth("the time stays", reading_of(member).running > WORK_MS * MS * 3 / 4);
	number("the group stays", read(leader, words, sizeof(words)));
	outcome("enable", ioctl(member, PERF_EVENT_IOC_ENABLE, 0));
	outcome("reset", ioctl(member, PERF_EVENT_IOC_RESET, 0));
	truth("reset clears the count", !reading_of(member).count);
	maps("mmap", leader, PAGE, PROT_READ, MAP_SHARED, 0);
}

static void error_state(void)
{
	const struct puppet child = puppet_start();
	int fd = -1;

	for (int i = 0; i < MORE_THAN_FIT; i++)
		fd = open_on(child, COUNTER(.pinned = 1), -1);
	tell(child, WORK);
	number("read while its task lives", read(fd, words, sizeof(words)));
	tell(child, EXIT);
	number("read after the exit", read(fd, words, sizeof(words)));
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	number("read after the exit and an enable", read(fd, words, sizeof(words)));
}

static void *thread_works(void *unused)
{
	work();
	return unused;
}

static void *thread_disables(void *unused)
{
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	return unused;
}

static void *thread_opens(void *fds)
{
	((int *)fds)[0] = open_self(COUNTER());
	((int *)fds)[1] = event_open(COUNTER(), getpid(), -1, -1, 0);
	work();
	return NULL;
}

static void in_thread(void *(*body)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, body, argument) == 0)
		pthread_join(thread, NULL);
	usleep(2000);
}

static bool sees_thread(const struct perf_event_attr *attr)
{
	const int fd = open_self(attr);

	in_thread(thread_works, NULL);
	const bool seen = reading_of(fd).running > WORK_MS * MS * 3 / 4;

	close(fd);
	return seen;
}

static void threads(void)
{
	int fds[2];

	truth("plain event sees a thread", sees_thread(COUNTER()));
	truth("inherit sees it", sees_thread(COUNTER(.inherit = 1)));
	truth("inherit_thread sees it", sees_thread(COUNTER(.inherit = 1, .inherit_thread = 1)));
	in_thread(thread_opens, fds);
	truth("pid 0 is the calling thread", reading_of(fds[0]).running > WORK_MS * MS * 3 / 4);
	truth("the process id is the first thread", reading_of(fds[1]).running < WORK_MS * MS / 2);
	truth("an event outlives the thread that opened it", advances(fds[1]));
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	truth("and then obeys no prctl", advances(fds[1]));
	const int own = open_self(COUNTER());

	in_thread(thread_disables, NULL);
	truth("another thread's prctl does nothing", advances(own));
}

static void descriptors(void)
{
	const int leader = open_self(HARDWARE(.read_format = GROUP));
	const int kept = open_member(HARDWARE(), leader);
	const int closing = event_open(HARDWARE(), 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
	const struct puppet child = puppet_start();

	close(kept);
	close(closing);
	number("a child holds two closed members", read(leader, words, sizeof(words)));
	tell(child, EXEC);
	number("its exec drops one", read(leader, words, sizeof(words)));
	tell(child, EXIT);
	number("its exit drops the other", read(leader, words, sizeof(words)));
}

static void migration(void)
{
	const int bound = event_open(COUNTER(), 0, 1, -1, 0), free = open_self(COUNTER());
	const int moves = open_self(SOFTWARE(CPU_MIGRATIONS, .read_format = TIMES));

	work();
	const struct reading away = reading_of(bound);

	truth("bound elsewhere: gains time", away.enabled > 0);
	truth("bound elsewhere: runs", away.running > 0);
	move_to(1);
	truth("bound here: counts", advances(bound));
	truth("an unbound event follows", advances(free));
	number("migrations", (long)reading_of(moves).count);
	number("sched_getcpu", sched_getcpu());
}

static void software(void)
{
	enum { PAGES = 64, SLEEPS = 5 };
	const int faults = open_self(SOFTWARE(PAGE_FAULTS, .read_format = TIMES));
	const int switches = open_self(SOFTWARE(CONTEXT_SWITCHES, .read_format = TIMES));
	const int user_switches =
		open_self(SOFTWARE(CONTEXT_SWITCHES, .read_format = TIMES, .exclude_kernel = 1));
	const int dummy = open_self(SOFTWARE(DUMMY, .read_format = TIMES));
	const int clock = open_self(TASK_CLOCK(.read_format = TIMES));
	const int user_clock = open_self(TASK_CLOCK(.read_format = TIMES, .exclude_kernel = 1));
	const int kernel_clock = open_self(TASK_CLOCK(.read_format = TIMES, .exclude_user = 1));
	char *pages = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	for (size_t i = 0; i < PAGES; i++)
		pages[i * PAGE] = 1;
	truth("a fault for each new page", reading_of(faults).count >= PAGES);
	for (int i = 0; i < SLEEPS; i++)
		usleep(20000);
	truth("a switch for each sleep", reading_of(switches).count >= SLEEPS);
	number("switches in user mode", (long)reading_of(user_switches).count);
	work();
	number("dummy", (long)reading_of(dummy).count);
	truth("dummy runs", reading_of(dummy).running > 0);
	const uint64_t total = reading_of(clock).count;

	truth("task-clock is CPU time", total > WORK_MS * MS * 3 / 4 && total < 3 * WORK_MS * MS);
	truth("task-clock ignores exclude_kernel", reading_of(user_clock).count > total * 3 / 4);
	truth("task-clock ignores exclude_user", reading_of(kernel_clock).count > total * 3 / 4);
}

static void on_signal(int signal)
{
	(void)signal;
}

/* The handler does not ask for restarts. */
static void signals(void)
{
	timer_t timer;
	int failures = 0;

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	timer_create(CLOCK_MONOTONIC,
		     &(struct sigevent){ .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 },
		     &timer);
	timer_settime(timer, 0, &(struct itimerspec){ { 0, MS / 2 }, { 0, MS / 2 } }, NULL);
	for (int i = 0; i < 300; i++) {
		const int fd = open_self(COUNTER());

		failures += fd < 0 || read(fd, words, 24) != 24 ||
			    ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) || close(fd);
	}
	timer_delete(timer);
	number("calls that a handler made fail", failures);

	const struct puppet child = puppet_start();
	const int fd = open_on(child, COUNTER(), -1);

	kill(child.pid, SIGSTOP);
	waitpid(child.pid, NULL, WUNTRACED);
	opens("open on a stopped task", open_on(child, COUNTER(), -1));
	kill(child.pid, SIGCONT);
	truth("counts after SIGCONT", sees(fd, child, WORK));
	tell(child, EXIT);
}

int main(int argc, char **argv)
{
	if (argc == 3)
		obey((int)strtol(argv[1], NULL, 10), (int)strtol(argv[2], NULL, 10));
	section("other task", other_task);
	section("inherit", inheritance);
	section("inherited group", inherited_group);
	section("exec", executing);
	section("exec in a child", exec_in_child);
	section("exit", exiting);
	section("pinned", error_state);
	section("thread", threads);
	section("descriptor", descriptors);
	section("migration", migration);
	section("software", software);
	section("signal", signals);
	return 0;
}
