/* The life of a worker: it sleeps until it is told to spin, fork or exec. */
#include "host/worker.h"

#include "core/base/number.h"
#include "host/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How often a spin looks for an order: seldom enough to stay in user mode nearly all the time. */
#define GLANCE_NS (500 * NS_PER_US)

struct worker_self {
	int orders, answers;
};

static bool answer(int fd, int value)
{
	return write(fd, &value, sizeof(value)) == sizeof(value);
}

static int spin(const struct worker_self *self, const struct order *order)
{
	const uint64_t used = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct pollfd orders = { .fd = self->orders, .events = POLLIN };

	clock_give_way();
	for (uint64_t now = clock_now(); now < order->deadline_ns && !poll(&orders, 1, 0);) {
		const uint64_t until = MIN(order->deadline_ns, now + GLANCE_NS);

		while ((now = clock_now()) < until)
			clock_spin();
	}
	const uint64_t lost_us = clock_lost(order->start_ns, used) / NS_PER_US;

	return (int)MIN(lost_us, INT32_MAX);
}

typedef char descriptor_path[64];

/* Descriptors are passed through /proc, since a kernel may be built without sockets. */
static char *path_of(const struct order *order, int fd, descriptor_path path)
{
	snprintf(path, sizeof(descriptor_path), "/proc/%d/fd/%d", order->owner, fd);
	return path;
}

static int start_child(const struct order *order)
{
	descriptor_path path;
	const int orders = open(path_of(order, order->orders, path), O_RDONLY | O_CLOEXEC);
	const int answers = open(path_of(order, order->answers, path), O_WRONLY | O_CLOEXEC);

	return worker_start(order->kind == ORDER_THREAD, orders, answers);
}

/* After a successful exec, the new program's first answer is the answer to this order. */
static int exec_again(const struct worker_self *self, const struct order *order)
{
	descriptor_path path;

	if (self->orders != STDIN_FILENO) /* a thread would take the others with it */
		return -ENOSYS;
	execl(path_of(order, order->program, path), "pmusim-task", (char *)NULL);
	return -errno;
}

static void serve(const struct worker_self *self)
{
	bool heard = answer(self->answers, gettid());
	struct order order;

	while (heard && read(self->orders, &order, sizeof(order)) == sizeof(order)) {
		int result;

		if (order.kind == ORDER_REST)
			continue;
		if (order.kind == ORDER_SPIN)
			result = spin(self, &order);
		else if (order.kind == ORDER_EXEC)
			result = exec_again(self, &order);
		else
			result = start_child(&order);
		heard = answer(self->answers, result);
	}
	close(self->orders);
	close(self->answers);
}

static _Noreturn void be_process(void)
{
	signal(SIGCHLD, SIG_IGN); /* its children need no reaping */
	serve(&(struct worker_self){ STDIN_FILENO, STDOUT_FILENO });
	/* This task alone ends: the threads that it started are tasks of their own. */
	for (;;)
		syscall(SYS_exit, 0);
}

static void *be_thread(void *argument)
{
	const struct worker_self self = *(struct worker_self *)argument;

	free(argument);
	serve(&self);
	return NULL;
}

static int start_thread(const struct worker_self *self)
{
	struct worker_self *copy = malloc(sizeof(*copy));
	pthread_t thread;

	if (!copy)
		return -ENOMEM;
	*copy = *self;
	const int err = pthread_create(&thread, NULL, be_thread, copy);

	if (err)
		free(copy);
	return err ? -err : -pthread_detach(thread);
}

/* The child keeps no descriptor of an event, or closing that event would not end it. */
static int start_process(const struct worker_self *self)
{
	const int pid = fork();

	if (pid)
		return pid < 0 ? -errno : pid;
	const int answers = fcntl(self->answers, F_DUPFD, STDERR_FILENO + 1);

	if (dup2(fcntl(self->orders, F_DUPFD, STDERR_FILENO + 1), STDIN_FILENO) < 0 ||
	    dup2(answers, STDOUT_FILENO) < 0)
		_exit(1);
	closefrom(STDERR_FILENO + 1);
	be_process();
}

int worker_start(bool thread, int orders, int answers)
{
	const struct worker_self self = { orders, answers };
	int result = orders < 0 || answers < 0 ? -errno : 0;
	sigset_t all, before;

	/* Signals are for the program that gives the orders. A worker ends when they do. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	if (!result)
		result = thread ? start_thread(&self) : start_process(&self);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (orders >= 0 && (result || !thread))
		close(orders);
	if (answers >= 0 && (result || !thread))
		close(answers);
	return result;
}

#ifdef WORKER_PROGRAM
int main(void)
{
	be_process();
}
#endif
