/*
 * The descriptors that the program is given. Each is a memfd whose name says what it stands for,
 * so it is recognised in any process and under any number.
 */
#include "harness/exec/server.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LINK_PREFIX "/memfd:"

/* So many slots are tried from the start of the range before the search skips ahead. */
enum { NEARBY_SLOTS = 8, NAME_BYTES = 64 };

static const char *const kind_names[] = { "event", "folder", "file" };

int descriptor_new(const struct server *server, enum descriptor_kind kind, size_t number,
		   const void *bytes, size_t size)
{
	char name[NAME_BYTES];

	snprintf(name, sizeof(name), "pmusim-%d-%s-%zu", server->self, kind_names[kind], number);
	const int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd < 0)
		return -errno;
	if (pwrite(fd, bytes, size, 0) != (ssize_t)size) {
		close(fd);
		return -ENOMEM;
	}
	if (kind == DESCRIPTOR_FILE) {
		fchmod(fd, S_IRUSR | S_IRGRP | S_IROTH);
		fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
	}
	return fd;
}

static ssize_t read_slot(const struct guest *guest, int fd, char target[NAME_BYTES])
{
	char path[NAME_BYTES];

	snprintf(path, sizeof(path), "fd/%d", fd);
	memset(target, 0, NAME_BYTES);
	return readlinkat(guest->proc, path, target, NAME_BYTES - 1);
}

int descriptor_number(const struct server *server, const struct guest *guest, uint64_t fd,
		      enum descriptor_kind kind)
{
	char target[NAME_BYTES], prefix[NAME_BYTES];
	const int length = snprintf(prefix, sizeof(prefix), LINK_PREFIX "pmusim-%d-%s-",
				    server->self, kind_names[kind]);

	if (read_slot(guest, (int)fd, target) < length ||
	    strncmp(target, prefix, (size_t)length) != 0)
		return CALL_PASS;
	return (int)(strtoul(target + length, NULL, 10) & INT32_MAX);
}

int descriptor_reopen(const struct guest *guest, uint64_t fd)
{
	char path[NAME_BYTES];

	snprintf(path, sizeof(path), "fd/%d", (int)fd);
	const int copy = openat(guest->proc, path, O_RDWR | O_CLOEXEC);

	return copy < 0 ? -errno : copy;
}

/* With `skip`, it goes on from the last slot given, so that many events take linear time. */
static int free_slot(struct guest *guest, int lowest, bool skip)
{
	char target[NAME_BYTES];
	int slot = lowest;

	while (read_slot(guest, slot, target) >= 0)
		slot = skip && slot == lowest + NEARBY_SLOTS ? MAX(slot + 1, guest->next_fd)
							     : slot + 1;
	if (slot > lowest + NEARBY_SLOTS)
		guest->next_fd = slot + 1;
	return slot;
}

static int inject(const struct server *server, struct seccomp_notif_addfd request)
{
	request.flags |= SECCOMP_ADDFD_FLAG_SEND;
	if (ioctl(server->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request) >= 0)
		return CALL_ANSWERED;
	if (errno == EINVAL) { /* before Linux 5.14, the answer is a step of its own */
		request.flags &= ~(uint32_t)SECCOMP_ADDFD_FLAG_SEND;
		const int fd = ioctl(server->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request);

		if (fd >= 0)
			return fd;
	}
	return errno == EBADF ? -EMFILE : -errno; /* a slot above the program's limit is "bad" */
}

int descriptor_give(struct server *server, const struct trap *trap, int fd, int lowest,
		    bool cloexec)
{
	struct seccomp_notif_addfd request = { .id = trap->id,
					       .flags = lowest ? SECCOMP_ADDFD_FLAG_SETFD : 0,
					       .srcfd = (uint32_t)fd,
					       .newfd_flags = cloexec ? O_CLOEXEC : 0 };
	int result = -EMFILE;

	TRY(fd);
	for (int attempt = 0; attempt < 2 && result == -EMFILE; attempt++) {
		request.newfd = lowest ? (uint32_t)free_slot(trap->guest, lowest, !attempt) : 0;
		result = inject(server, request);
	}
	close(fd);
	return result;
}

/* The kernel would put the copy at the lowest free number, where no call on it is trapped. */
int serve_dup(struct server *server, const struct trap *trap)
{
	const bool by_fcntl = trap->number == SYS_fcntl;
	const int lowest = by_fcntl ? (int)trap->args[2] : 0;
	const int handle = event_handle(server, trap->guest, trap->args[0]);

	if (lowest < 0)
		return CALL_PASS;
	if (handle < 0)
		TRY(descriptor_number(server, trap->guest, trap->args[0], DESCRIPTOR_FOLDER));
	const int result = descriptor_give(
		server, trap,
		handle < 0 ? descriptor_reopen(trap->guest, trap->args[0])
			   : event_share(&server->events.v[handle]),
		MAX(lowest, server->first_fd), by_fcntl && (int)trap->args[1] == F_DUPFD_CLOEXEC);

	if (handle >= 0)
		trace_event(server, trap->guest, "dup", handle, result, "");
	return result;
}

int serve_dup_onto(struct server *server, const struct trap *trap)
{
	if ((uint32_t)trap->args[1] < (uint32_t)server->first_fd &&
	    event_handle(server, trap->guest, trap->args[0]) >= 0)
		server_meet_limit(server, LIMIT_ESCAPE,
				  "an event was copied to a descriptor below the reserved range, "
				  "where it reads as empty; --first-fd 0 serves every descriptor");
	return CALL_PASS;
}
