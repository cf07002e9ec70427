#include "harness/exec/perf/holders.h"

#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_BYTES = 32, NEWS_BYTES = 4096 };

static int by_watch(const void *left, const void *right)
{
	const struct held_file *a = left, *b = right;

	return a->watch - b->watch;
}

static int by_inode(const void *left, const void *right)
{
	const struct held_file *a = left, *b = right;

	return a->is_pipe != b->is_pipe ? a->is_pipe - b->is_pipe
					: (a->inode > b->inode) - (a->inode < b->inode);
}

static const char *own_path(char path[PATH_BYTES], int fd)
{
	snprintf(path, PATH_BYTES, "/proc/self/fd/%d", fd);
	return path;
}

static void doubt(struct holders *holders, struct held_file *file)
{
	if (file->doubted)
		return;
	file->doubted = true;
	*(holders->first_doubted ? &holders->last_doubted->next_doubted : &holders->first_doubted) =
		file;
	holders->last_doubted = file;
}

int holders_add(struct holders *holders, struct held_file *file, int fd, void *owner)
{
	char path[PATH_BYTES];
	struct stat status;

	*file = (struct held_file){ .watch = -1, .fd = fd, .owner = owner };
	if (fstat(fd, &status))
		return -errno;
	file->inode = status.st_ino;
	file->is_pipe = S_ISFIFO(status.st_mode);
	file->watch = inotify_add_watch(holders->inotify, own_path(path, fd),
					file->is_pipe ? IN_CLOSE_NOWRITE : IN_CLOSE);
	if (file->watch < 0)
		doubt(holders, file);
	else if (!tsearch(file, &holders->by_watch, by_watch))
		return -ENOMEM;
	return tsearch(file, &holders->by_inode, by_inode) ? 0 : -ENOMEM;
}

static void trust(struct holders *holders, struct held_file *file)
{
	struct held_file **link = &holders->first_doubted, *before = NULL;

	for (; *link != file; link = &before->next_doubted)
		before = *link;
	*link = file->next_doubted;
	if (holders->last_doubted == file)
		holders->last_doubted = before;
	file->doubted = false;
}

void holders_remove(struct holders *holders, struct held_file *file)
{
	if (!file->owner || file->fd < 0)
		return;
	if (file->doubted)
		trust(holders, file);
	if (file->watch >= 0) {
		tdelete(file, &holders->by_watch, by_watch);
		inotify_rm_watch(holders->inotify, file->watch);
	}
	tdelete(file, &holders->by_inode, by_inode);
	close(file->fd);
	file->fd = -1;
}

struct held_file *holders_find(const struct holders *holders, bool is_pipe, ino_t inode)
{
	struct held_file *const *found =
		tfind(&(struct held_file){ .is_pipe = is_pipe, .inode = inode }, &holders->by_inode,
		      by_inode);

	return found ? *found : NULL;
}

static void doubt_node(const void *node, VISIT visit, void *holders)
{
	if (visit == postorder || visit == leaf)
		doubt(holders, *(struct held_file *const *)node);
}

static void read_news(struct holders *holders)
{
	char news[NEWS_BYTES];
	struct inotify_event item;

	holders->news = false;
	for (ssize_t size; (size = read(holders->inotify, news, sizeof(news))) > 0;) {
		for (size_t at = 0; at < (size_t)size; at += sizeof(item) + item.len) {
			memcpy(&item, news + at, sizeof(item));
			struct held_file *const *found =
				tfind(&(struct held_file){ .watch = item.wd }, &holders->by_watch,
				      by_watch);

			if (item.mask & IN_Q_OVERFLOW)
				twalk_r(holders->by_watch, doubt_node, holders);
			else if (found)
				doubt(holders, *found);
		}
	}
}

bool held_file_is_held(const struct held_file *file)
{
	struct flock lock = { .l_type = F_WRLCK };

	return fcntl(file->fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}

/* inotify speaks just before the lock goes, so a file stays in doubt once it has been named. */
struct held_file *holders_take_released(struct holders *holders)
{
	if (holders->news)
		read_news(holders);
	for (struct held_file *file = holders->first_doubted; file; file = file->next_doubted) {
		if (!held_file_is_held(file)) {
			holders_remove(holders, file);
			return file;
		}
	}
	return NULL;
}

int held_file_reopen(const struct held_file *file, int flags)
{
	char path[PATH_BYTES];
	const int fd = open(own_path(path, file->fd), flags | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int held_file_share(const struct held_file *file)
{
	const int fd = held_file_reopen(file, file->is_pipe ? O_RDONLY : O_RDWR);

	if (fd < 0 || fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK }) == 0)
		return fd;
	close(fd);
	return -ENOMEM;
}
