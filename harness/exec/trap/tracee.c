#include "harness/exec/trap/tracee.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

struct tracee *tracee_find(const struct tracees *tracees, pid_t tid)
{
	FOR_EACH_TRACEE(tracee, tracees)
		if (tracee->tid == tid)
			return tracee;
	return NULL;
}

int tracee_renumber(struct tracee *tracee, pid_t tid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d", tid, tid);
	const int proc = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (proc < 0)
		return -errno;
	if (tracee->proc >= 0)
		close(tracee->proc);
	tracee->proc = proc;
	tracee->tid = tracee->process = tid;
	return 0;
}

bool tracee_is_gone(const struct tracee *tracee)
{
	return faccessat(tracee->proc, "stat", F_OK, 0) != 0;
}

const char *tracee_file(struct arena *arena, const struct tracee *tracee, const char *name,
			size_t *length)
{
	const int fd = openat(tracee->proc, name, O_RDONLY | O_CLOEXEC);
	char *bytes = NULL;
	size_t used = 0, room = PAGE_BYTES / 2;

	for (ssize_t got = 1; fd >= 0 && got > 0; used += (size_t)MAX(got, 0)) {
		char *grown = bytes && used + 1 < room ? bytes : arena_grow(arena, bytes, &room, 1);

		if (!grown)
			break;
		bytes = grown;
		got = read(fd, bytes + used, room - used - 1);
	}
	if (fd >= 0)
		close(fd);
	if (length)
		*length = used;
	if (bytes)
		bytes[used] = '\0';
	return bytes ? bytes : "";
}

static struct iovec span(uintptr_t address, size_t size)
{
	struct iovec vector = { .iov_len = size };

	memcpy(&vector.iov_base, &address, sizeof(address));
	return vector;
}

static int transferred(ssize_t done, size_t size)
{
	if (done < 0)
		return -errno;
	return (size_t)done == size ? 0 : -EFAULT;
}

int tracee_read(const struct tracee *tracee, uint64_t address, void *buffer, size_t size)
{
	const struct iovec local = { buffer, size }, remote = span(address, size);

	return transferred(process_vm_readv(tracee->tid, &local, 1, &remote, 1, 0), size);
}

int tracee_write(const struct tracee *tracee, uint64_t address, const void *bytes, size_t size)
{
	const struct iovec local = span((uintptr_t)bytes, size), remote = span(address, size);

	return transferred(process_vm_writev(tracee->tid, &local, 1, &remote, 1, 0), size);
}

/* In short pieces that stay within a page, as the next page may not be mapped. */
int tracee_read_string(const struct tracee *tracee, uint64_t address, char *buffer, size_t size)
{
	enum { PIECE_BYTES = 256 };

	for (size_t used = 0; used < size;) {
		const size_t in_page = PAGE_BYTES - (address + used) % PAGE_BYTES;
		const size_t piece = MIN(MIN(in_page, PIECE_BYTES), size - used);

		TRY(tracee_read(tracee, address + used, buffer + used, piece));
		if (memchr(buffer + used, '\0', piece))
			return 0;
		used += piece;
	}
	return -ENAMETOOLONG;
}
