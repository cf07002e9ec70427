/*
 * An event lives while any descriptor or mapping of it does, in any process. Each description
 * that is handed out holds a shared lock, so the last close shows as the last lock going. inotify
 * says which events are worth asking about.
 */
#include "harness/exec/server.h"

#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Sparse room for the metadata page and any ring buffer that a program may map. */
#define BACKING_BYTES ((off_t)BIT(32))

enum { PATH_BYTES = 32 };

static const char *own_path(char path[PATH_BYTES], int fd)
{
	snprintf(path, PATH_BYTES, "/proc/self/fd/%d", fd);
	return path;
}

static int doubt(struct server *server, int handle)
{
	if (!server->events.v[handle].doubted)
		PUSH(server->arena, server->doubted, handle);
	server->events.v[handle].doubted = true;
	return 0;
}

int event_back(struct server *server, int handle)
{
	struct served_event *event = &server->events.v[handle];
	char path[PATH_BYTES];

	event->memfd = descriptor_new(DESCRIPTOR_EVENT, (size_t)handle, "", 0);
	TRY(event->memfd);
	if (ftruncate(event->memfd, BACKING_BYTES) ||
	    fcntl(event->memfd, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK))
		return -errno;
	event->watch = inotify_add_watch(server->closes, own_path(path, event->memfd), IN_CLOSE);
	return event->watch < 0 ? doubt(server, handle) : 0;
}

/* It stands at the end of the file, so that a read which is not trapped finds nothing. */
int event_share(const struct served_event *event)
{
	struct flock lock = { .l_type = F_RDLCK };
	char path[PATH_BYTES];
	const int fd = open(own_path(path, event->memfd), O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (fcntl(fd, F_OFD_SETLK, &lock) == 0 && lseek(fd, 0, SEEK_END) >= 0)
		return fd;
	close(fd);
	return -ENOMEM;
}

int event_handle(const struct server *server, const struct tracee *tracee, uint64_t fd)
{
	const int handle =
		server->open_events ? descriptor_number(tracee, fd, DESCRIPTOR_EVENT) : -1;

	return handle >= 0 && (size_t)handle < server->events.n && server->events.v[handle].open
		       ? handle
		       : CALL_PASS;
}

/* With no counter index and no rdpmc capability, programs know to use read(). */
void event_publish(struct server *server, int handle)
{
	const struct served_event *event = &server->events.v[handle];

	if (!event->mapped)
		return;
	const struct reading reading = sim_reading(server->sim, handle);
	const struct perf_event_mmap_page page = {
		.offset = (int64_t)reading.count,
		.time_enabled = reading.enabled_ns,
		.time_running = reading.running_ns,
		.cap_bit0_is_deprecated = 1,
		.size = offsetof(struct perf_event_mmap_page, reserved),
	};

	if (pwrite(event->memfd, &page, page.size, 0) < 0)
		server->scratch.failed = true;
}

void event_discard(struct server *server, int handle)
{
	struct served_event *event = &server->events.v[handle];

	server->backend->ops->close(server->backend, handle);
	if (event->watch >= 0)
		inotify_rm_watch(server->closes, event->watch);
	if (event->memfd >= 0)
		close(event->memfd);
	event->open = false;
	server->open_events--;
}

static void finish(struct server *server, int handle)
{
	if (verdict_judge_group(server, handle))
		server->scratch.failed = true;
	trace_event(server, NULL, "close", handle, 0, trace_fate(server, handle));
	event_discard(server, handle);
}

static void note_close(struct server *server, const struct inotify_event *news)
{
	if (!(news->mask & (IN_CLOSE | IN_Q_OVERFLOW)))
		return;
	for (size_t i = 0; i < server->events.n; i++)
		if (server->events.v[i].open &&
		    (server->events.v[i].watch == news->wd || news->mask & IN_Q_OVERFLOW))
			doubt(server, (int)i);
}

static bool is_held(const struct served_event *event)
{
	struct flock lock = { .l_type = F_WRLCK };

	return fcntl(event->memfd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}

/* inotify speaks just before the lock goes, so an event stays in doubt once it has been named. */
void events_settle(struct server *server, bool all)
{
	char news[PAGE_BYTES];
	struct inotify_event item;
	size_t kept = 0;

	for (ssize_t size;
	     server->closes >= 0 && (size = read(server->closes, news, sizeof(news))) > 0;)
		for (size_t at = 0; at < (size_t)size; at += sizeof(item) + item.len) {
			memcpy(&item, news + at, sizeof(item));
			note_close(server, &item);
		}
	for (size_t i = 0; i < server->doubted.n; i++) {
		const int handle = server->doubted.v[i];
		struct served_event *event = &server->events.v[handle];

		if (event->open && is_held(event))
			server->doubted.v[kept++] = handle;
		else if (event->open)
			finish(server, handle);
	}
	server->doubted.n = kept;
	for (size_t i = 0; all && i < server->events.n; i++)
		if (server->events.v[i].open)
			finish(server, (int)i);
}
