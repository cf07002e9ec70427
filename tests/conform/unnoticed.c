/* Ordinary things that a program does beside counting, which must go on working. */
#include "tests/conform/conform.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/ptrace.h>
#include <sys/socket.h>

static volatile int stop, replaced;

static void *use_descriptors(void *unused)
{
	const uint64_t one = 1;

	while (!stop) {
		const int fd = eventfd(0, 0);

		if (fd < 0)
			continue;
		replaced += write(fd, &one, sizeof(one)) != sizeof(one);
		close(fd);
		sched_yield();
	}
	return unused;
}

static void threads(void)
{
	pthread_t other;
	uint64_t count;
	int lost = 0;

	for (int fd = 0; fd >= 0 && fd < 512;)
		fd = dup(STDOUT_FILENO);
	pthread_create(&other, NULL, use_descriptors, NULL);
	for (int i = 0; i < 2000; i++) {
		const int fd = open_self(TASK_CLOCK());

		lost += read(fd, &count, sizeof(count)) != sizeof(count);
		close(fd);
	}
	stop = 1;
	pthread_join(other, NULL);
	number("descriptors replaced under another thread", replaced);
	number("events lost", lost);
}

static void limits(void)
{
	int opened = 0;

	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1024, 1024 });
	while (opened < 900 && open_self(TASK_CLOCK()) >= 0)
		opened++;
	number("events of 900 under a limit of 1024", opened);
	close_range(3, ~0U, 0);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 256, 256 });
	opens("an event under a limit of 256", open_self(TASK_CLOCK()));
}

static void moved(void)
{
	const int fd = open_self(TASK_CLOCK(.read_format = TIMES));
	char control[CMSG_SPACE(sizeof(int))] = { 0 }, byte = 0;
	struct msghdr message = { .msg_iov = &(struct iovec){ &byte, 1 },
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	int pair[2], received = -1;

	truth("counts after dup2 to a low number", advances(dup2(fd, 50)));
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair)) {
		outcome("socketpair", -1);
		return;
	}
	*header = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	if (sendmsg(pair[0], &message, 0) > 0 && recvmsg(pair[1], &message, 0) > 0)
		memcpy(&received, CMSG_DATA(header), sizeof(received));
	truth("counts after passing through a socket", advances(received));
}

static void waits(void)
{
	int pair[2];
	char byte;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair)) {
		outcome("socketpair", -1);
		return;
	}
	setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 0, 500000 },
		   sizeof(struct timeval));
	if (!fork_or_stop()) {
		usleep(100000);
		_exit(0);
	}
	outcome("recv with a time limit while a child exits", recv(pair[0], &byte, 1, 0));
	wait(NULL);
}

static void traced_child(void)
{
	const pid_t child = fork_or_stop();
	int status = 0;

	if (!child) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			_exit(1);
		raise(SIGSTOP);
		spin(20);
		_exit(0);
	}
	waitpid(child, &status, 0);
	truth("the child stops for its parent", WIFSTOPPED(status));
	const int fd = event_open(HARDWARE(.read_format = TIMES), child, -1, -1, 0);

	ptrace(PTRACE_CONT, child, NULL, NULL);
	waitpid(child, &status, 0);
	truth("it is counted", reading_of(fd).count > 0);
}

static void software(void)
{
	const int faults = open_self(SOFTWARE(PAGE_FAULTS, .read_format = TIMES));
	const int leader = open_self(SOFTWARE(CPU_CLOCK, .read_format = TIMES));
	const int member = open_member(TASK_CLOCK(.read_format = TIMES), leader);
	char *pages =
		mmap(NULL, 256 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	truth("a member of another software PMU runs at once", reading_of(member).running > 0);
	usleep(1000);
	truth("it runs after a sleep", advances(member));
	const uint64_t before = reading_of(faults).count;

	for (size_t i = 0; i < 256; i++)
		pages[i * PAGE] = 1;
	const uint64_t seen = reading_of(faults).count - before;

	truth("256 new pages are 256 to 300 faults", seen >= 256 && seen <= 300);
}

int main(void)
{
	section("threads", threads);
	section("limits", limits);
	section("moved", moved);
	section("waits", waits);
	section("traced child", traced_child);
	section("software", software);
}
