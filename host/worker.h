/* What a worker, the real task behind a fork, is told through its pipe. Private to this folder. */
#ifndef PMUSIM_HOST_WORKER_H
#define PMUSIM_HOST_WORKER_H

#include <stdbool.h>
#include <stdint.h>

/* Each but ORDER_REST is answered with an int: a negative errno, a pid, or for a spin the
 * microseconds in which the worker did not have its CPU. */
enum order_kind { ORDER_SPIN, ORDER_REST, ORDER_FORK, ORDER_THREAD, ORDER_EXEC };

struct order {
	uint64_t start_ns, deadline_ns; /* of a spin, which the next order also ends */
	enum order_kind kind;
	/* For a new worker: its ends of two pipes, as descriptors of the process `owner`. */
	int owner, orders, answers;
};

/*
 * Starts a child of the calling task, which answers with its pid and serves until the other end of
 * `orders` is closed. It takes over the two descriptors. Returns the pid of a process, 0 for a
 * thread, or a negative errno.
 */
int worker_start(const char *const *command, bool thread, int orders, int answers);

#endif
