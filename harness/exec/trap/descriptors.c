#include "harness/exec/trap/descriptors.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdio.h>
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

int descriptor_new(enum descriptor_kind kind, size_t number, const void *bytes, size_t size)
{
	char name[NAME_BYTES];

	snprintf(name, sizeof(name), "pmusim-%d-%s-%zu", getpid(), kind_names[kind], number);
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

static ssize_t read_slot(const struct tracee *tracee, int fd, char target[NAME_BYTES])
{
	char path[NAME_BYTES];

	snprintf(path, sizeof(path), "fd/%d", fd);
	memset(target, 0, NAME_BYTES);
	return readlinkat(tracee->proc, path, target, NAME_BYTES - 1);
}

int descriptor_number(const struct tracee *tracee, uint64_t fd, enum descriptor_kind kind)
{
	char target[NAME_BYTES], prefix[NAME_BYTES];
	const int length = snprintf(prefix, sizeof(prefix), LINK_PREFIX "pmusim-%d-%s-", getpid(),
				    kind_names[kind]);

	if (read_slot(tracee, (int)fd, target) < length ||
	    strncmp(target, prefix, (size_t)length) != 0)
		return CALL_PASS;
	return (int)(strtoul(target + length, NULL, 10) & INT32_MAX);
}

int descriptor_reopen(const struct tracee *tracee, uint64_t fd)
{
	char path[NAME_BYTES];

	snprintf(path, sizeof(path), "fd/%d", (int)fd);
	const int copy = openat(tracee->proc, path, O_RDWR | O_CLOEXEC);

	return copy < 0 ? -errno : copy;
}

/* With `skip`, it goes on from the last slot given, so that many events take linear time. */
static int free_slot(struct tracee *tracee, int lowest, bool skip)
{
	char target[NAME_BYTES];
	int slot = lowest;

	while (read_slot(tracee, slot, target) >= 0)
		slot = skip && slot == lowest + NEARBY_SLOTS ? MAX(slot + 1, tracee->next_fd)
							     : slot + 1;
	if (slot > lowest + NEARBY_SLOTS)
		tracee->next_fd = slot + 1;
	return slot;
}

static int inject(const struct trap *trap, struct seccomp_notif_addfd request)
{
	request.flags |= SECCOMP_ADDFD_FLAG_SEND;
	if (ioctl(trap->traps->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request) >= 0)
		return CALL_ANSWERED;
	if (errno == EINVAL) { /* before Linux 5.14, the answer is a step of its own */
		request.flags &= ~(uint32_t)SECCOMP_ADDFD_FLAG_SEND;
		const int fd = ioctl(trap->traps->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request);

		if (fd >= 0)
			return fd;
	}
	return errno == EBADF ? -EMFILE : -errno; /* a slot above the program's limit is "bad" */
}

int descriptor_give(const struct trap *trap, int fd, int lowest, bool cloexec)
{
	struct seccomp_notif_addfd request = { .id = trap->id,
					       .flags = lowest ? SECCOMP_ADDFD_FLAG_SETFD : 0,
					       .srcfd = (uint32_t)fd,
					       .newfd_flags = cloexec ? O_CLOEXEC : 0 };
	int result = -EMFILE;

	TRY(fd);
	for (int attempt = 0; attempt < 2 && result == -EMFILE; attempt++) {
		request.newfd = lowest ? (uint32_t)free_slot(trap->tracee, lowest, !attempt) : 0;
		result = inject(trap, request);
	}
	close(fd);
	return result;
}
