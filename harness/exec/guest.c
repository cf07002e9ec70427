/* The table of real threads, and access to their memory and their files in /proc. */
#include "harness/exec/server.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

struct guest *guest_find(const struct server *server, pid_t tid)
{
	FOR_EACH_GUEST(guest, server)
		if (guest->tid == tid)
			return guest;
	return NULL;
}

int guest_renumber(struct guest *guest, pid_t tid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d", tid, tid);
	const int proc = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (proc < 0)
		return -errno;
	if (guest->proc >= 0)
		close(guest->proc);
	guest->proc = proc;
	guest->tid = guest->process = tid;
	return 0;
}

int guest_add(struct server *server, pid_t tid, struct guest **out)
{
	PUSH(server->arena, server->guests, NULL);
	struct guest *guest = calloc(1, sizeof(*guest));

	server->guests.n--;
	if (!guest)
		return -ENOMEM;
	guest->proc = -1;
	guest->allowed = server->machine->hardware.online;
	guest->cpu = cpuset_next(&guest->allowed, -1);
	const int err = guest_renumber(guest, tid);

	if (err) {
		free(guest);
		return err;
	}
	*out = server->guests.v[server->guests.n++] = guest;
	return 0;
}

void guest_remove(struct server *server, struct guest *guest)
{
	size_t kept = 0;

	for (size_t i = 0; i < server->guests.n; i++)
		if (server->guests.v[i] != guest)
			server->guests.v[kept++] = server->guests.v[i];
	server->guests.n = kept;
	if (guest->pid)
		sim_task_exit(server->sim, guest->pid);
	close(guest->proc);
	free(guest);
}

bool guest_is_gone(const struct guest *guest)
{
	return faccessat(guest->proc, "stat", F_OK, 0) != 0;
}

/* The bytes are followed by a NUL; there are none if it cannot be read. `length` may be NULL. */
const char *guest_file(struct server *server, const struct guest *guest, const char *name,
		       size_t *length)
{
	const int fd = openat(guest->proc, name, O_RDONLY | O_CLOEXEC);
	char *bytes = NULL;
	size_t used = 0, room = PAGE_BYTES / 2;

	for (ssize_t got = 1; fd >= 0 && got > 0; used += (size_t)MAX(got, 0)) {
		char *grown = bytes && used + 1 < room
				      ? bytes
				      : arena_grow(&server->scratch, bytes, &room, 1);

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

int guest_read(const struct guest *guest, uint64_t address, void *buffer, size_t size)
{
	const struct iovec local = { buffer, size }, remote = span(address, size);

	return transferred(process_vm_readv(guest->tid, &local, 1, &remote, 1, 0), size);
}

int guest_write(const struct guest *guest, uint64_t address, const void *bytes, size_t size)
{
	const struct iovec local = span((uintptr_t)bytes, size), remote = span(address, size);

	return transferred(process_vm_writev(guest->tid, &local, 1, &remote, 1, 0), size);
}

/* In short pieces that stay within a page, as the next page may not be mapped. */
int guest_read_string(const struct guest *guest, uint64_t address, char *buffer, size_t size)
{
	enum { PIECE_BYTES = 256 };

	for (size_t used = 0; used < size;) {
		const size_t in_page = PAGE_BYTES - (address + used) % PAGE_BYTES;
		const size_t piece = MIN(MIN(in_page, PIECE_BYTES), size - used);

		TRY(guest_read(guest, address + used, buffer + used, piece));
		if (memchr(buffer + used, '\0', piece))
			return 0;
		used += piece;
	}
	return -ENAMETOOLONG;
}
