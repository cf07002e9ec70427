/* The backend's operations. For the system calls on events, errno becomes a return value here. */
#include "host/host.h"

#include "host/clock.h"
#include "host/ring.h"
#include "host/system.h"
#include "host/tasks.h"
#include "host/workers.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

struct host {
	struct backend backend;
	struct machine *machine;
	struct arena arena;
	struct rings rings;
	struct tasks tasks;
	struct workers workers;
	struct system_state system;
	struct backend *sharing; /* or NULL */
	uint64_t preempted_ns;
};

static struct host *host_of(struct backend *self)
{
	return (struct host *)self;
}

static int open_event(const struct open_call *call, int pid, uint64_t flags)
{
	struct perf_event_attr attr = call->attr;
	const int fd = (int)syscall(SYS_perf_event_open, &attr, pid, call->cpu, call->group, flags);

	return fd < 0 ? -errno : fd;
}

static int open_for_cgroup(struct host *host, const struct open_call *call)
{
	const int folder = system_open_cgroup(&host->system, call->cgroup);

	TRY(folder);
	const int fd = open_event(call, folder, call->flags | PERF_FLAG_PID_CGROUP);

	close(folder);
	return fd;
}

static int do_open(struct backend *self, const struct open_call *call)
{
	struct host *host = host_of(self);
	const int fd = call->cgroup ? open_for_cgroup(host, call)
				    : open_event(call, call->pid, call->flags);

	/* One that cannot be mapped, such as an inherited one, still counts; it has no samples. */
	if (fd >= 0 && call->attr.sample_period)
		ring_map(&host->rings, fd, DEFAULT_RING_PAGES);
	return fd;
}

static int do_open_shared(struct backend *self, const struct open_call *call)
{
	struct backend *sharing = host_of(self)->sharing;

	return sharing ? sharing->ops->open_shared(sharing, call) : -ENOSYS;
}

/* Whoever serves this handle, if it is no descriptor; else NULL. */
static struct backend *sharer_of(struct backend *self, int handle)
{
	return handle >= FIRST_SHARED_HANDLE ? host_of(self)->sharing : NULL;
}

static int do_control(struct backend *self, int handle, enum control op, bool whole_group)
{
	static const unsigned long requests[] = { PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
						  PERF_EVENT_IOC_RESET };
	struct backend *sharing = sharer_of(self, handle);

	if (sharing)
		return sharing->ops->control(sharing, handle, op, whole_group);
	return ioctl(handle, requests[op], whole_group ? PERF_IOC_FLAG_GROUP : 0) ? -errno : 0;
}

static int do_read(struct backend *self, int handle, void *buffer, size_t size)
{
	struct backend *sharing = sharer_of(self, handle);

	if (sharing)
		return sharing->ops->read(sharing, handle, buffer, size);
	const ssize_t bytes = read(handle, buffer, size);

	return bytes < 0 ? -errno : (int)bytes;
}

static int do_samples(struct backend *self, int handle, void *buffer, size_t size)
{
	return ring_take(&host_of(self)->rings, handle, buffer, size);
}

static int do_ioctl(struct backend *self, int handle, uint32_t request, uint64_t value)
{
	(void)self;
	return ioctl(handle, request, request == PERF_EVENT_IOC_PERIOD ? (uintptr_t)&value : value)
		       ? -errno
		       : 0;
}

static int do_map(struct backend *self, int handle, int data_pages)
{
	ring_unmap(&host_of(self)->rings, handle);
	return data_pages < 0 ? 0 : ring_map(&host_of(self)->rings, handle, data_pages);
}

static int do_poll(struct backend *self, int handle)
{
	struct pollfd event = { .fd = handle, .events = POLLIN };

	(void)self;
	if (TEMP_FAILURE_RETRY(poll(&event, 1, 0)) < 0)
		return -errno;
	return handle < 0 || event.revents & POLLNVAL ? -EBADF : event.revents;
}

static void do_close(struct backend *self, int handle)
{
	struct backend *sharing = sharer_of(self, handle);

	if (sharing) {
		sharing->ops->close(sharing, handle);
		return;
	}
	ring_unmap(&host_of(self)->rings, handle);
	close(handle);
}

static uint64_t do_now(struct backend *self)
{
	return tasks_now(&host_of(self)->tasks);
}

static int do_wait(struct backend *self, const struct wait *wait, struct task_end *end)
{
	struct host *host = host_of(self);
	struct wait own = *wait;
	const uint64_t start_ns = clock_now(), used_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);

	const int done = workers_wake(&host->workers, &own);
	/* With a timer of its own, the caller would wake in the worker's last moments. */
	const int wake = done >= 0 && !own.busy && !own.pid
				 ? tasks_sleep(&host->tasks, NO_DEADLINE, done)
				 : tasks_wait(&host->tasks, &own, end);
	const uint64_t end_ns = clock_now();

	if (wake == WAKE_DEADLINE && !host->tasks.clock_folder)
		host->preempted_ns +=
			own.busy ? clock_lost(start_ns, used_ns)
				 : end_ns - MIN(end_ns, MAX(start_ns, own.deadline_ns));
	TRY(workers_rest(&host->workers, wake != WAKE_DEADLINE, &host->preempted_ns));
	return wake;
}

uint64_t host_preempted_ns(struct backend *backend)
{
	return host_of(backend)->preempted_ns;
}

static int do_spawn(struct backend *self, const struct command *command, struct diag *diag)
{
	return tasks_spawn(&host_of(self)->tasks, command, diag);
}

static int do_release(struct backend *self, int pid)
{
	return tasks_release(&host_of(self)->tasks, pid);
}

static void do_terminate(struct backend *self, int pid, struct task_end *end)
{
	tasks_terminate(&host_of(self)->tasks, pid, end);
}

static int do_move(struct backend *self, int pid, int cpu)
{
	return workers_move(&host_of(self)->workers, pid, cpu);
}

/* A real task cannot spin by a virtual clock, nor be given its pid or another user. */
static int do_fork(struct backend *self, const struct task_spec *spec)
{
	struct host *host = host_of(self);

	if (!host_can_fork(self) || spec->pid || spec->foreign)
		return -ENOSYS;
	return workers_fork(&host->workers, spec->parent == getpid() ? 0 : spec->parent,
			    spec->thread);
}

static int do_exec(struct backend *self, int pid, const char *name)
{
	(void)name;
	return workers_exec(&host_of(self)->workers, pid);
}

static int do_exit(struct backend *self, int pid)
{
	return workers_exit(&host_of(self)->workers, pid);
}

static int do_join(struct backend *self, int pid, const char *cgroup)
{
	return system_join(&host_of(self)->system, pid, cgroup);
}

static int do_set_online(struct backend *self, int cpu, bool online)
{
	return system_set_online(&host_of(self)->system, cpu, online);
}

static int do_threads(struct backend *self, int pid, struct arena *arena, threads *out)
{
	(void)self;
	return task_threads(pid, arena, out);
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

int host_restore(struct backend *backend, struct diag *diag)
{
	workers_end(&host_of(backend)->workers);
	return system_restore(&host_of(backend)->system, diag);
}

static void do_free(struct backend *self)
{
	struct host *host = host_of(self);
	struct task_end unused;
	struct diag unheard;

	for (size_t i = 0; i < host->tasks.children.n; i++)
		tasks_terminate(&host->tasks, host->tasks.children.v[i].pid, &unused);
	host_restore(self, &unheard);
	backend_free(host->sharing);
	machine_free(host->machine);
	arena_free(&host->arena);
	free(host);
}

static const struct backend_ops operations = {
	.open = do_open,
	.open_shared = do_open_shared,
	.control = do_control,
	.read = do_read,
	.samples = do_samples,
	.ioctl = do_ioctl,
	.map = do_map,
	.poll = do_poll,
	.close = do_close,
	.now = do_now,
	.wait = do_wait,
	.spawn = do_spawn,
	.release = do_release,
	.terminate = do_terminate,
	.move = do_move,
	.fork = do_fork,
	.exec = do_exec,
	.exit = do_exit,
	.join = do_join,
	.set_online = do_set_online,
	.threads = do_threads,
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
	host->rings.arena = &host->arena;
	host->tasks =
		(struct tasks){ .arena = &host->arena, .clock_folder = getenv("PMUSIM_CLOCK") };
	host->workers = (struct workers){ .arena = &host->arena, .caller.cpu = -1 };
	*out = &host->backend;
	return 0;
}

void host_share_through(struct backend *backend, struct backend *sharing)
{
	host_of(backend)->sharing = sharing;
}

void host_watch_interrupt(struct backend *backend, const volatile sig_atomic_t *flag)
{
	host_of(backend)->tasks.interrupt = flag;
}

bool host_can_fork(struct backend *backend)
{
	return !host_of(backend)->tasks.clock_folder;
}

void host_allow_changes(struct backend *backend)
{
	host_of(backend)->system.may_change = true;
}
