/* The calls on an open event. */
#include "harness/exec/server.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>

enum { MAX_VECTORS = 1024 };

static const char *const control_names[] = { "enable", "disable", "reset" };

/* Returns the handle of the event that the call is on, with the simulator brought up to date. */
static int begin(struct server *server, const struct trap *trap, uint64_t fd)
{
	const int handle = event_handle(server, trap->tracee, fd);

	TRY(handle);
	clock_sync(server, trap->tracee);
	return server->events.v[handle].open ? handle : -EBADF;
}

static int read_event(struct server *server, struct tracee *tracee, int handle, uint64_t address,
		      uint64_t room)
{
	uint64_t words[MAX_READ_BYTES / sizeof(uint64_t)];

	clock_note_reading(server, tracee, handle);
	int size = server->backend->ops->read(server->backend, handle, words,
					      MIN(room, sizeof(words)));

	if (size > 0 && tracee_write(tracee, address, words, (size_t)size))
		size = -EFAULT;
	server->events.v[handle].was_read = true;
	event_publish(server, handle);
	trace_event(server, tracee, "read", handle, size,
		    arena_printf(&server->scratch, ",\"bytes\":%d%s", MAX(size, 0),
				 trace_fate(server, handle)));
	return size;
}

int serve_read(void *self, const struct trap *trap)
{
	struct server *server = self;
	const int handle = begin(server, trap, trap->args[0]);

	TRY(handle);
	return read_event(server, trap->tracee, handle, trap->args[1], trap->args[2]);
}

/* The kernel makes a whole read for each buffer, until one is not filled. */
int serve_readv(void *self, const struct trap *trap)
{
	struct server *server = self;
	const int handle = begin(server, trap, trap->args[0]);
	struct iovec vector;
	int total = 0;

	TRY(handle);
	if (trap->args[2] > MAX_VECTORS)
		return -EINVAL;
	for (uint64_t i = 0; i < trap->args[2]; i++) {
		TRY(tracee_read(trap->tracee, trap->args[1] + i * sizeof(vector), &vector,
				sizeof(vector)));
		if (!vector.iov_len)
			continue;
		const int size = read_event(server, trap->tracee, handle,
					    (uintptr_t)vector.iov_base, vector.iov_len);

		if (size < 0)
			return total ? total : size;
		total += size;
		if ((size_t)size < vector.iov_len)
			break;
	}
	return total;
}

static int control(struct server *server, struct tracee *tracee, int handle, enum control op,
		   bool whole_group)
{
	struct served_event *event = &server->events.v[handle];

	if (op == CONTROL_DISABLE)
		clock_note_reading(server, tracee, handle);
	const int err = server->backend->ops->control(server->backend, handle, op, whole_group);
	const size_t first = event->grouped ? 0 : (size_t)handle;
	const size_t end = event->grouped ? server->events.n : first + 1;

	for (size_t i = first; i < end; i++) {
		struct served_event *other = &server->events.v[i];

		if (!other->open || other->group_id != event->group_id)
			continue;
		if (op == CONTROL_RESET ? whole_group || other == event
					: !sim_is_enabled(server->sim, (int)i))
			other->aged = false;
		event_publish(server, (int)i);
	}
	trace_event(server, tracee, control_names[op], handle, err,
		    whole_group ? ",\"whole_group\":true" : ",\"whole_group\":false");
	return err;
}

/* What the kernel says to the other requests, on an event that neither samples nor traces. */
static int other_request(uint32_t request, uint64_t argument)
{
	switch (request) {
	case PERF_EVENT_IOC_SET_OUTPUT:
		return (int)argument == -1 ? 0 : -EINVAL;
	case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
		return -EOPNOTSUPP;
	case PERF_EVENT_IOC_REFRESH:
	case PERF_EVENT_IOC_PERIOD:
	case PERF_EVENT_IOC_SET_FILTER:
	case PERF_EVENT_IOC_SET_BPF:
	case PERF_EVENT_IOC_QUERY_BPF:
	case PERF_EVENT_IOC_PAUSE_OUTPUT:
		return -EINVAL;
	default:
		return -ENOTTY;
	}
}

int serve_ioctl(void *self, const struct trap *trap)
{
	struct server *server = self;
	const uint32_t request = (uint32_t)trap->args[1];
	const bool whole_group = trap->args[2] & PERF_IOC_FLAG_GROUP;

	if (request == FIOCLEX || request == FIONCLEX || request == FIONBIO)
		return CALL_PASS;
	const int handle = begin(server, trap, trap->args[0]);
	int err;

	TRY(handle);
	switch (request) {
	case PERF_EVENT_IOC_ENABLE:
		return control(server, trap->tracee, handle, CONTROL_ENABLE, whole_group);
	case PERF_EVENT_IOC_DISABLE:
		return control(server, trap->tracee, handle, CONTROL_DISABLE, whole_group);
	case PERF_EVENT_IOC_RESET:
		return control(server, trap->tracee, handle, CONTROL_RESET, whole_group);
	case PERF_EVENT_IOC_ID:
		err = tracee_write(trap->tracee, trap->args[2], &server->events.v[handle].id,
				   sizeof(uint64_t));
		trace_event(server, trap->tracee, "id", handle, err, "");
		return err;
	default:
		err = other_request(request, trap->args[2]);
		trace_event(
			server, trap->tracee, "ioctl", handle, err,
			arena_printf(&server->scratch, ",\"request\":\"%#" PRIx32 "\"", request));
		return err;
	}
}

/* Linux 6.12, perf_mmap(): shared, and one page followed by none or a power of two. */
int serve_mmap(void *self, const struct trap *trap)
{
	struct server *server = self;
	const int handle = begin(server, trap, trap->args[4]);
	const uint64_t data_pages = (trap->args[1] - 1) / PAGE_BYTES;

	TRY(handle);
	struct served_event *event = &server->events.v[handle];
	const bool valid = trap->args[1] && trap->args[3] & MAP_SHARED && !trap->args[5] &&
			   !(data_pages & (data_pages - 1)) &&
			   !(event->inherits && event->cpu == -1);

	event->mapped |= valid;
	event_publish(server, handle);
	trace_event(server, trap->tracee, "mmap", handle, valid ? 0 : -EINVAL, "");
	return valid ? CALL_PASS : -EINVAL;
}

/* It acts on the events that the calling thread opened. */
int serve_prctl(void *self, const struct trap *trap)
{
	struct server *server = self;
	const bool enable = (int)trap->args[0] == PR_TASK_PERF_EVENTS_ENABLE;

	clock_sync(server, trap->tracee);
	for (size_t i = 0; i < server->events.n; i++)
		if (server->events.v[i].open && server->events.v[i].owner == trap->tracee->pid)
			TRY(control(server, trap->tracee, (int)i,
				    enable ? CONTROL_ENABLE : CONTROL_DISABLE, false));
	return 0;
}

/* The kernel would put the copy at the lowest free number, where no call on it is trapped. */
int serve_dup(void *self, const struct trap *trap)
{
	struct server *server = self;
	const bool by_fcntl = trap->number == SYS_fcntl;
	const int lowest = by_fcntl ? (int)trap->args[2] : 0;
	const int handle = event_handle(server, trap->tracee, trap->args[0]);

	if (lowest < 0)
		return CALL_PASS;
	TRY(handle);
	const int result = descriptor_give(trap, event_share(&server->events.v[handle]),
					   MAX(lowest, server->traps.first_fd),
					   by_fcntl && (int)trap->args[1] == F_DUPFD_CLOEXEC);

	trace_event(server, trap->tracee, "dup", handle, result, "");
	return result;
}

int serve_dup_onto(void *self, const struct trap *trap)
{
	struct server *server = self;
	if ((uint32_t)trap->args[1] < (uint32_t)server->traps.first_fd &&
	    event_handle(server, trap->tracee, trap->args[0]) >= 0)
		server_meet_limit(server, LIMIT_ESCAPE,
				  "an event was copied to a descriptor below the reserved range, "
				  "where it reads as empty; --first-fd 0 serves every descriptor");
	return CALL_PASS;
}

int serve_lseek(void *self, const struct trap *trap)
{
	struct server *server = self;
	return event_handle(server, trap->tracee, trap->args[0]) >= 0 ? -ESPIPE : CALL_PASS;
}
