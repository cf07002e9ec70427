/* Calls that name a path or a folder. Those outside the machine's tree go on to the kernel. */
#include "core/base/quote.h"
#include "harness/exec/server.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { DOT_ENTRIES = 2 };

static int folder_behind(const struct server *server, const struct trap *trap, struct entry **out)
{
	const int id = descriptor_number(server, trap->guest, trap->args[0], DESCRIPTOR_FOLDER);

	if (id < 0 || (size_t)id >= server->tree.entries.n)
		return CALL_PASS;
	*out = server->tree.entries.v[id];
	return 0;
}

static int absolute_path(struct server *server, const struct trap *trap, const char **out)
{
	struct arena *arena = &server->scratch;
	const int fd = (int)trap->args[0];
	char path[PATH_MAX], base[PATH_MAX];
	struct entry *folder;

	path[0] = '\0';
	if (trap->args[1] && guest_read_string(trap->guest, trap->args[1], path, sizeof(path)))
		return CALL_PASS;
	if (*path == '/') {
		*out = arena_strdup(arena, path);
		return 0;
	}
	if (fd != AT_FDCWD && folder_behind(server, trap, &folder) == 0) {
		*out = arena_printf(arena, "%s/%s", tree_path(arena, folder), path);
		return 0;
	}
	if (!*path)
		return CALL_PASS;
	const ssize_t length = readlinkat(trap->guest->proc,
					  fd == AT_FDCWD ? "cwd" : arena_printf(arena, "fd/%d", fd),
					  base, sizeof(base));

	if (length <= 0 || *base != '/')
		return CALL_PASS;
	*out = arena_printf(arena, "%.*s/%s", (int)length, base, path);
	return 0;
}

static int resolve(struct server *server, const struct trap *trap, bool follow, struct entry **out)
{
	const char *path;

	TRY(absolute_path(server, trap, &path));
	TRY(tree_find(&server->tree, path, follow, out));
	return *out && (*out)->kind != ENTRY_HOST ? 0 : CALL_PASS;
}

static int file_memfd(const struct server *server, const struct entry *file)
{
	return descriptor_new(server, DESCRIPTOR_FILE, file->id, file->bytes, file->size);
}

/* cp refuses a file whose stat() and later fstat() differ, so the same memfd answers both. */
static int remember_file(struct server *server, const struct entry *file)
{
	if (server->last_file == file)
		return server->last_memfd;
	if (server->last_file)
		close(server->last_memfd);
	server->last_memfd = file_memfd(server, file);
	server->last_file = server->last_memfd < 0 ? NULL : file;
	return server->last_memfd;
}

static int give_file(struct server *server, const struct trap *trap, const struct entry *file,
		     uint64_t flags)
{
	const bool remembered = server->last_file == file;
	const int fd = remembered ? server->last_memfd : file_memfd(server, file);

	if (remembered) {
		server->last_file = NULL;
		server->last_memfd = -1;
	}
	return descriptor_give(server, trap, fd, 0, flags & O_CLOEXEC);
}

/* A folder's memfd holds its place in the listing, which copies of the descriptor share. */
static int give_folder(struct server *server, const struct trap *trap, const struct entry *folder,
		       uint64_t flags)
{
	const uint64_t position = 0;

	return descriptor_give(
		server, trap,
		descriptor_new(server, DESCRIPTOR_FOLDER, folder->id, &position, sizeof(position)),
		server->first_fd, flags & O_CLOEXEC);
}

/* lscpu opens /proc, and then "cpuinfo" in it. That is seen only if /proc is in the range. */
static int give_host_folder(struct server *server, const struct trap *trap,
			    const struct entry *folder, uint64_t flags)
{
	if (!folder->parent || flags & (O_ACCMODE | O_CREAT | O_PATH))
		return CALL_PASS;
	const int fd = openat(
		trap->guest->proc,
		arena_printf(&server->scratch, "root%s", tree_path(&server->scratch, folder)),
		O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? CALL_PASS
		      : descriptor_give(server, trap, fd, server->first_fd, flags & O_CLOEXEC);
}

int serve_open(struct server *server, const struct trap *trap)
{
	const size_t own = strlen(OWN_FOLDER "/");
	uint64_t flags = trap->args[2];
	const char *path, *text;
	struct entry *entry;

	TRY(absolute_path(server, trap, &path));
	if (trap->number == SYS_openat2 &&
	    guest_read(trap->guest, trap->args[2], &flags, sizeof(flags)))
		return CALL_PASS;
	const int err = tree_find(&server->tree, path, !(flags & O_NOFOLLOW), &entry);

	if (err == -ENOENT && server->request->virtual_clock &&
	    strncmp(path, OWN_FOLDER "/", own) == 0) {
		TRY(clock_open(server, trap->guest, path + own, &text));
		return give_file(server, trap,
				 &(struct entry){ .bytes = text, .size = strlen(text) }, flags);
	}
	if (err == -ENOENT)
		trace_line(server, trap->guest, "missing",
			   arena_printf(&server->scratch, ",\"path\":%s",
					quote_json(&server->scratch, path)));
	TRY(err);
	if (!entry)
		return CALL_PASS;
	if (entry->kind == ENTRY_HOST)
		return give_host_folder(server, trap, entry, flags);
	if (entry->kind == ENTRY_LINK)
		return -ELOOP;
	if ((flags & O_ACCMODE) != O_RDONLY)
		return entry->kind == ENTRY_FOLDER ? -EISDIR : -EACCES;
	if (entry->kind == ENTRY_FOLDER)
		return give_folder(server, trap, entry, flags);
	return flags & O_DIRECTORY ? -ENOTDIR : give_file(server, trap, entry, flags);
}

static uint16_t mode_of(const struct entry *entry)
{
	if (entry->kind == ENTRY_FILE)
		return S_IFREG | 0444;
	return entry->kind == ENTRY_LINK ? S_IFLNK | 0777 : S_IFDIR | 0555;
}

static int describe(struct server *server, const struct entry *entry, struct stat *status)
{
	*status = (struct stat){ .st_ino = entry->id + 1,
				 .st_nlink = 1,
				 .st_mode = mode_of(entry),
				 .st_blksize = PAGE_BYTES };
	if (entry->kind != ENTRY_FILE)
		return 0;
	const int fd = remember_file(server, entry);

	TRY(fd);
	return fstat(fd, status) ? -errno : 0;
}

static int give_stat(struct server *server, const struct trap *trap, const struct entry *entry,
		     uint64_t address)
{
	struct stat status;

	TRY(describe(server, entry, &status));
	return guest_write(trap->guest, address, &status, sizeof(status));
}

int serve_stat(struct server *server, const struct trap *trap)
{
	const bool follow = trap->number == SYS_newfstatat ? !(trap->args[3] & AT_SYMLINK_NOFOLLOW)
							   : trap->number == SYS_stat;
	struct entry *entry;

	TRY(resolve(server, trap, follow, &entry));
	return give_stat(server, trap, entry, trap->args[2]);
}

int serve_fstat(struct server *server, const struct trap *trap)
{
	struct entry *folder;

	TRY(folder_behind(server, trap, &folder));
	return give_stat(server, trap, folder, trap->args[1]);
}

int serve_statx(struct server *server, const struct trap *trap)
{
	struct entry *entry;
	struct stat plain;

	TRY(resolve(server, trap, !(trap->args[2] & AT_SYMLINK_NOFOLLOW), &entry));
	TRY(describe(server, entry, &plain));
	const struct statx status = { .stx_mask = STATX_BASIC_STATS,
				      .stx_dev_major = major(plain.st_dev),
				      .stx_dev_minor = minor(plain.st_dev),
				      .stx_ino = plain.st_ino,
				      .stx_nlink = 1,
				      .stx_mode = mode_of(entry),
				      .stx_size = entry->size,
				      .stx_blksize = PAGE_BYTES };

	return guest_write(trap->guest, trap->args[4], &status, sizeof(status));
}

int serve_access(struct server *server, const struct trap *trap)
{
	struct entry *entry;

	TRY(resolve(server, trap, true, &entry));
	return trap->args[2] & (entry->kind == ENTRY_FILE ? W_OK | X_OK : W_OK) ? -EACCES : 0;
}

int serve_readlink(struct server *server, const struct trap *trap)
{
	const int room = (int)trap->args[3];
	struct entry *entry;

	TRY(resolve(server, trap, false, &entry));
	if (entry->kind != ENTRY_LINK || room <= 0)
		return -EINVAL;
	const char *target = tree_path(&server->scratch, entry->target);
	const size_t length = MIN(strlen(target), (size_t)room);

	TRY(guest_write(trap->guest, trap->args[2], target, length));
	return (int)length;
}

int serve_getxattr(struct server *server, const struct trap *trap)
{
	struct entry *entry;

	TRY(resolve(server, trap, false, &entry));
	return -EOPNOTSUPP;
}

/* Reads a folder's position, or writes it. */
static int move_position(const struct trap *trap, uint64_t *position, bool write)
{
	const int fd = descriptor_reopen(trap->guest, trap->args[0]);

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

int serve_getdents(struct server *server, const struct trap *trap)
{
	char records[8 * PAGE_BYTES];
	const size_t room = MIN((uint32_t)trap->args[2], sizeof(records));
	struct entry *folder;
	uint64_t position;
	size_t used = 0, size = 1;

	TRY(folder_behind(server, trap, &folder));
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
	TRY(guest_write(trap->guest, trap->args[1], records, used));
	TRY(move_position(trap, &position, true));
	return (int)used;
}

int serve_lseek(struct server *server, const struct trap *trap)
{
	const int whence = (int)trap->args[2];
	struct entry *folder;
	uint64_t position = 0;

	if (event_handle(server, trap->guest, trap->args[0]) >= 0)
		return -ESPIPE;
	TRY(folder_behind(server, trap, &folder));
	if (whence == SEEK_CUR)
		TRY(move_position(trap, &position, false));
	position += trap->args[1];
	if ((whence != SEEK_SET && whence != SEEK_CUR) || position > INT32_MAX)
		return -EINVAL;
	TRY(move_position(trap, &position, true));
	return (int)position;
}
