/* The system calls on events. errno becomes a return value here, once. */
#include "host/state.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static int do_open(struct backend *self, const struct open_call *call)
{
	struct perf_event_attr attr = call->attr;
	const int fd = (int)syscall(SYS_perf_event_open, &attr, call->pid, call->cpu, call->group,
				    call->flags);

	if (fd < 0)
		return -errno;
	if (attr.sample_period && ring_map((struct host *)self, fd)) {
		close(fd);
		return -ENOMEM;
	}
	return fd;
}

static int do_open_shared(struct backend *self, const struct open_call *call)
{
	(void)self;
	(void)call;
	return -ENOSYS;
}

static int do_control(struct backend *self, int handle, enum control op, bool whole_group)
{
	static const unsigned long requests[] = { PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
						  PERF_EVENT_IOC_RESET };

	(void)self;
	return ioctl(handle, requests[op], whole_group ? PERF_IOC_FLAG_GROUP : 0) ? -errno : 0;
}

static int do_read(struct backend *self, int handle, void *buffer, size_t size)
{
	const ssize_t bytes = read(handle, buffer, size);

	(void)self;
	return bytes < 0 ? -errno : (int)bytes;
}

static void do_close(struct backend *self, int handle)
{
	ring_unmap((struct host *)self, handle);
	close(handle);
}

static bool do_raise_descriptor_limit(struct backend *self)
{
	struct rlimit limit;

	(void)self;
	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

static void do_free(struct backend *self)
{
	struct host *host = (struct host *)self;
	struct task_end unused;

	for (size_t i = 0; i < host->children.n; i++)
		if (host->children.v[i].pid)
			host_terminate(self, host->children.v[i].pid, &unused);
	machine_free(host->machine);
	arena_free(&host->arena);
	free(host);
}

static const struct backend_ops operations = {
	.open = do_open,
	.open_shared = do_open_shared,
	.control = do_control,
	.read = do_read,
	.samples = ring_take,
	.close = do_close,
	.now = host_now,
	.wait = host_wait,
	.spawn = host_spawn,
	.release = host_release,
	.terminate = host_terminate,
	.move = host_move,
	.threads = host_threads,
	.raise_descriptor_limit = do_raise_descriptor_limit,
	.free = do_free,
};

int host_new(struct backend **out, struct diag *diag)
{
	struct host *host = calloc(1, sizeof(*host));

	if (!host)
		return -ENOMEM;
	const int err = host_describe(&host->machine, diag);

	if (err) {
		free(host);
		return err;
	}
	host->backend = (struct backend){ &operations, host->machine };
	host->clock_folder = getenv("PMUSIM_CLOCK");
	*out = &host->backend;
	return 0;
}

void host_watch_interrupt(struct backend *backend, const volatile sig_atomic_t *flag)
{
	((struct host *)backend)->interrupt = flag;
}
