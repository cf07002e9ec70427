/* Calls that name a path or a folder. Those outside the machine's tree go on to the kernel. */
#include "harness/exec/files/files.h"

#include "harness/exec/trap/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { DOT_ENTRIES = 2 };

#ifdef SYS_stat
#define STAT_CALL SYS_stat
#else
#define STAT_CALL SYS_newfstatat
#endif

static int folder_behind(const struct files *files, const struct trap *trap, struct entry **out)
{
	const int id = descriptor_number(trap->tracee, trap->args[0], DESCRIPTOR_FOLDER);

	if (id < 0 || (size_t)id >= files->tree.entries.n)
		return CALL_PASS;
	*out = files->tree.entries.v[id];
	return 0;
}

static int absolute_path(struct files *files, const struct trap *trap, const char **out)
{
	struct arena *arena = trap->scratch;
	const int fd = (int)trap->args[0];
	char path[PATH_MAX], base[PATH_MAX];
	struct entry *folder;

	path[0] = '\0';
	if (trap->args[1] && tracee_read_string(trap->tracee, trap->args[1], path, sizeof(path)))
		return CALL_PASS;
	if (*path == '/') {
		*out = arena_strdup(arena, path);
		return 0;
	}
	if (fd != AT_FDCWD && folder_behind(files, trap, &folder) == 0) {
		*out = arena_printf(arena, "%s/%s", tree_path(arena, folder), path);
		return 0;
	}
	if (!*path)
		return CALL_PASS;
	const ssize_t length = readlinkat(trap->tracee->proc,
					  fd == AT_FDCWD ? "cwd" : arena_printf(arena, "fd/%d", fd),
					  base, sizeof(base));

	if (length <= 0 || *base != '/')
		return CALL_PASS;
	*out = arena_printf(arena, "%.*s/%s", (int)length, base, path);
	return 0;
}

static int resolve(struct files *files, const struct trap *trap, bool follow, struct entry **out)
{
	const char *path;

	TRY(absolute_path(files, trap, &path));
	TRY(tree_find(&files->tree, path, follow, out));
	return *out && (*out)->kind != ENTRY_HOST ? 0 : CALL_PASS;
}

static int file_memfd(const struct entry *file)
{
	return descriptor_new(DESCRIPTOR_FILE, file->id, file->bytes, file->size);
}

/* cp refuses a file whose stat() and later fstat() differ, so the same memfd answers both. */
static int remember_file(struct files *files, const struct entry *file)
{
	if (files->last_file == file)
		return files->last_memfd;
	if (files->last_file)
		close(files->last_memfd);
	files->last_memfd = file_memfd(file);
	files->last_file = files->last_memfd < 0 ? NULL : file;
	return files->last_memfd;
}

static int give_file(struct files *files, const struct trap *trap, const struct entry *file,
		     uint64_t flags)
{
	const bool remembered = files->last_file == file;
	const int fd = remembered ? files->last_memfd : file_memfd(file);

	if (remembered) {
		files->last_file = NULL;
		files->last_memfd = -1;
	}
	return descriptor_give(trap, fd, 0, flags & O_CLOEXEC);
}

/* A folder's memfd holds its place in the listing, which copies of the descriptor share. */
static int give_folder(const struct trap *trap, const struct entry *folder, uint64_t flags)
{
	const uint64_t position = 0;

	return descriptor_give(
		trap, descriptor_new(DESCRIPTOR_FOLDER, folder->id, &position, sizeof(position)),
		trap->traps->first_fd, flags & O_CLOEXEC);
}

/* lscpu opens /proc, and then "cpuinfo" in it. That is seen only if /proc is in the range. */
static int give_host_folder(const struct trap *trap, const struct entry *folder, uint64_t flags)
{
	if (!folder->parent || flags & (O_ACCMODE | O_CREAT | O_PATH))
		return CALL_PASS;
	const int fd =
		openat(trap->tracee->proc,
		       arena_printf(trap->scratch, "root%s", tree_path(trap->scratch, folder)),
		       O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? CALL_PASS
		      : descriptor_give(trap, fd, trap->traps->first_fd, flags & O_CLOEXEC);
}

static int serve_open(void *self, const struct trap *trap)
{
	struct files *files = self;
	uint64_t flags = trap->args[2];
	const char *path;
	struct entry *entry;

	TRY(absolute_path(files, trap, &path));
	if (trap->number == SYS_openat2 &&
	    tracee_read(trap->tracee, trap->args[2], &flags, sizeof(flags)))
		return CALL_PASS;
	const int err = tree_find(&files->tree, path, !(flags & O_NOFOLLOW), &entry);

	if (err == -ENOENT)
		return files->hooks.missing(files->hooks.self, trap, path, flags);
	TRY(err);
	if (!entry)
		return CALL_PASS;
	if (entry->kind == ENTRY_HOST)
		return give_host_folder(trap, entry, flags);
	if (entry->kind == ENTRY_LINK)
		return -ELOOP;
	if ((flags & O_ACCMODE) != O_RDONLY)
		return entry->kind == ENTRY_FOLDER ? -EISDIR : -EACCES;
	if (entry->kind == ENTRY_FOLDER)
		return give_folder(trap, entry, flags);
	return flags & O_DIRECTORY ? -ENOTDIR : give_file(files, trap, entry, flags);
}

static uint16_t mode_of(const struct entry *entry)
{
	if (entry->kind == ENTRY_FILE)
		return S_IFREG | 0444;
	return entry->kind == ENTRY_LINK ? S_IFLNK | 0777 : S_IFDIR | 0555;
}

static int describe(struct files *files, const struct entry *entry, struct stat *status)
{
	*status = (struct stat){ .st_ino = entry->id + 1,
				 .st_nlink = 1,
				 .st_mode = mode_of(entry),
				 .st_blksize = PAGE_BYTES };
	if (entry->kind != ENTRY_FILE)
		return 0;
	const int fd = remember_file(files, entry);

	TRY(fd);
	return fstat(fd, status) ? -errno : 0;
}

static int give_stat(struct files *files, const struct trap *trap, const struct entry *entry,
		     uint64_t address)
{
	struct stat status;

	TRY(describe(files, entry, &status));
	return tracee_write(trap->tracee, address, &status, sizeof(status));
}

static int serve_stat(void *self, const struct trap *trap)
{
	struct files *files = self;
	const bool follow = trap->number == SYS_newfstatat ? !(trap->args[3] & AT_SYMLINK_NOFOLLOW)
							   : trap->number == STAT_CALL;
	struct entry *entry;

	TRY(resolve(files, trap, follow, &entry));
	return give_stat(files, trap, entry, trap->args[2]);
}

static int serve_fstat(void *self, const struct trap *trap)
{
	struct files *files = self;
	struct entry *folder;

	TRY(folder_behind(files, trap, &folder));
	return give_stat(files, trap, folder, trap->args[1]);
}

static int serve_statx(void *self, const struct trap *trap)
{
	struct files *files = self;
	struct entry *entry;
	struct stat plain;

	TRY(resolve(files, trap, !(trap->args[2] & AT_SYMLINK_NOFOLLOW), &entry));
	TRY(describe(files, entry, &plain));
	const struct statx status = { .stx_mask = STATX_BASIC_STATS,
				      .stx_dev_major = major(plain.st_dev),
				      .stx_dev_minor = minor(plain.st_dev),
				      .stx_ino = plain.st_ino,
				      .stx_nlink = 1,
				      .stx_mode = mode_of(entry),
				      .stx_size = entry->size,
				      .stx_blksize = PAGE_BYTES };

	return tracee_write(trap->tracee, trap->args[4], &status, sizeof(status));
}

static int serve_access(void *self, const struct trap *trap)
{
	struct files *files = self;
	struct entry *entry;

	TRY(resolve(files, trap, true, &entry));
	return trap->args[2] & (entry->kind == ENTRY_FILE ? W_OK | X_OK : W_OK) ? -EACCES : 0;
}

static int serve_readlink(void *self, const struct trap *trap)
{
	struct files *files = self;
	const int room = (int)trap->args[3];
	struct entry *entry;

	TRY(resolve(files, trap, false, &entry));
	if (entry->kind != ENTRY_LINK || room <= 0)
		return -EINVAL;
	const char *target = tree_path(trap->scratch, entry->target);
	const size_t length = MIN(strlen(target), (size_t)room);

	TRY(tracee_write(trap->tracee, trap->args[2], target, length));
	return (int)length;
}

static int serve_getxattr(void *self, const struct trap *trap)
{
	struct files *files = self;
	struct entry *entry;

	TRY(resolve(files, trap, false, &entry));
	return -EOPNOTSUPP;
}

/* Reads a folder's position, or writes it. */
static int move_position(const struct trap *trap, uint64_t *position, bool write)
{
	const int fd = descriptor_reopen(trap->tracee, trap->args[0]);

	TRY(fd);
	const ssize_t done = write ? pwrite(fd, position, sizeof(*position), 0)
				   : pread(fd, position, sizeof(*position), 0);

	close(fd);
	return done == sizeof(*position) ? 0 : -EIO;
}

/* Returns the size of the record, or 0 if it does not fit. */
static size_t put_record(char *out, size_t room, const struct entry *entry, const char *name,
			 uint64_t next)
{
	const size_t head = offsetof(struct dirent64, d_name), length = strnlen(name, NAME_MAX);
	const size_t size =
		(head + length + sizeof(uint64_t)) / sizeof(uint64_t) * sizeof(uint64_t);
	struct dirent64 record = { .d_ino = entry->id + 1,
				   .d_off = (off64_t)next,
				   .d_reclen = (uint16_t)size,
				   .d_type = (uint8_t)IFTODT(mode_of(entry)) };

	if (size > room)
		return 0;
	memcpy(record.d_name, name, length);
	memcpy(out, &record, size);
	return size;
}

static int serve_getdents(void *self, const struct trap *trap)
{
	struct files *files = self;
	char records[8 * PAGE_BYTES];
	const size_t room = MIN((uint32_t)trap->args[2], sizeof(records));
	struct entry *folder;
	uint64_t position;
	size_t used = 0, size = 1;

	TRY(folder_behind(files, trap, &folder));
	TRY(move_position(trap, &position, false));
	const struct entry *child = folder->first;

	for (uint64_t i = DOT_ENTRIES; child && i < position; i++)
		child = child->next;
	while (size && (position < DOT_ENTRIES || child)) {
		if (position < DOT_ENTRIES) {
			size = put_record(records + used, room - used,
					  position ? folder->parent : folder, position ? ".." : ".",
					  position + 1);
		} else {
			size = put_record(records + used, room - used, child, child->name,
					  position + 1);
			child = child->next;
		}
		used += size;
		position += size > 0;
	}
	if (!size && !used)
		return -EINVAL;
	TRY(tracee_write(trap->tracee, trap->args[1], records, used));
	TRY(move_position(trap, &position, true));
	return (int)used;
}

static int serve_lseek(void *self, const struct trap *trap)
{
	struct files *files = self;
	const int whence = (int)trap->args[2];
	struct entry *folder;
	uint64_t position = 0;

	TRY(folder_behind(files, trap, &folder));
	if (whence == SEEK_CUR)
		TRY(move_position(trap, &position, false));
	position += trap->args[1];
	if ((whence != SEEK_SET && whence != SEEK_CUR) || position > INT32_MAX)
		return -EINVAL;
	TRY(move_position(trap, &position, true));
	return (int)position;
}

static int serve_read(void *self, const struct trap *trap)
{
	struct files *files = self;
	struct entry *folder;

	TRY(folder_behind(files, trap, &folder));
	return -EISDIR;
}

/* The kernel would put the copy at the lowest free number, where no call on it is trapped. */
static int serve_dup(void *self, const struct trap *trap)
{
	struct files *files = self;
	const bool by_fcntl = trap->number == SYS_fcntl;
	const int lowest = by_fcntl ? (int)trap->args[2] : 0;
	struct entry *folder;

	TRY(folder_behind(files, trap, &folder));
	if (lowest < 0)
		return CALL_PASS;
	return descriptor_give(trap, descriptor_reopen(trap->tracee, trap->args[0]),
			       MAX(lowest, trap->traps->first_fd),
			       by_fcntl && (int)trap->args[1] == F_DUPFD_CLOEXEC);
}

static const struct route file_routes[] = {
#ifdef SYS_open /* newer architectures have only the *at() forms */
	{ SYS_open, serve_open, .flags = ROUTE_NO_FOLDER },
	{ SYS_stat, serve_stat, .flags = ROUTE_NO_FOLDER },
	{ SYS_lstat, serve_stat, .flags = ROUTE_NO_FOLDER },
	{ SYS_access, serve_access, .flags = ROUTE_NO_FOLDER },
	{ SYS_readlink, serve_readlink, .flags = ROUTE_NO_FOLDER },
#endif
	{ SYS_openat, serve_open, .flags = ROUTE_FD },
	{ SYS_openat2, serve_open, .flags = ROUTE_FD },
	{ SYS_newfstatat, serve_stat, .flags = ROUTE_FD },
	{ SYS_fstat, serve_fstat, .flags = ROUTE_FD },
	{ SYS_statx, serve_statx, .flags = ROUTE_FD },
	{ SYS_faccessat, serve_access, .flags = ROUTE_FD },
	{ SYS_faccessat2, serve_access, .flags = ROUTE_FD },
	{ SYS_readlinkat, serve_readlink, .flags = ROUTE_FD },
	{ SYS_getxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_lgetxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_listxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_llistxattr, serve_getxattr, .flags = ROUTE_NO_FOLDER },
	{ SYS_getdents64, serve_getdents, .flags = ROUTE_FD },
	{ SYS_lseek, serve_lseek, .flags = ROUTE_FD },
	{ SYS_read, serve_read, .flags = ROUTE_FD },
	{ SYS_dup, serve_dup, .flags = ROUTE_FD },
	{ SYS_fcntl, serve_dup, ROUTE_FD, ARG_IS(1, F_DUPFD) },
	{ SYS_fcntl, serve_dup, ROUTE_FD, ARG_IS(1, F_DUPFD_CLOEXEC) },
};

int files_init(struct files *files, struct sim *sim, const struct files_hooks *hooks,
	       struct routes *routes)
{
	*files = (struct files){ .sim = sim, .hooks = *hooks, .last_memfd = -1 };
	TRY(tree_build(&files->tree, sim_backend(sim)->machine));
	return routes_add(routes, file_routes, COUNT_OF(file_routes), files);
}

void files_free(struct files *files)
{
	if (files->last_file)
		close(files->last_memfd);
	tree_free(&files->tree);
}
