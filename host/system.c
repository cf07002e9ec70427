#include "host/system.h"

#include "host/host.h"
#include "host/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* perf_event is on the unified hierarchy unless a version 1 mount has taken it. */
static const char *find_mount(struct system_state *system)
{
	FILE *table = system->mount ? NULL : setmntent("/proc/mounts", "re");
	char line[2 * PATH_MAX];
	struct mntent entry;

	while (table && getmntent_r(table, &entry, line, sizeof(line))) {
		const bool own =
			strcmp(entry.mnt_type, "cgroup") == 0 && hasmntopt(&entry, "perf_event");

		if (own || (!system->mount && strcmp(entry.mnt_type, "cgroup2") == 0)) {
			system->mount = arena_strdup(&system->arena, entry.mnt_dir);
			system->unified = !own;
		}
		if (own)
			break;
	}
	if (table)
		endmntent(table);
	return system->mount && *system->mount ? system->mount : NULL;
}

static int write_number(const char *folder, const char *file, int number)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s", folder, file) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	const int fd = open(path, O_WRONLY | O_CLOEXEC);
	const int err = fd < 0 || dprintf(fd, "%d", number) < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return err;
}

static int make_folder(struct system_state *system, const char *folder)
{
	PUSH(&system->arena, system->made, arena_strdup(&system->arena, folder));
	if (!system->arena.failed && mkdir(folder, 0755) == 0)
		return 0;
	system->made.n--;
	return arena_status(&system->arena, -errno);
}

static int find_folder(struct system_state *system, const char *path, char folder[PATH_MAX])
{
	if (!find_mount(system))
		return arena_status(&system->arena, -ENOENT);
	size_t length = (size_t)snprintf(folder, PATH_MAX, "%s", system->mount);

	if (length + strlen(path) + 1 >= PATH_MAX)
		return -ENAMETOOLONG;
	for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
		const size_t part = strcspn(path, "/");

		if (part == 2 && strncmp(path, "..", part) == 0)
			return -EINVAL;
		length += (size_t)snprintf(folder + length, PATH_MAX - length, "/%.*s", (int)part,
					   path);
		path += part;
		if (system->may_change && access(folder, F_OK))
			TRY(make_folder(system, folder));
	}
	return 0;
}

int system_open_cgroup(struct system_state *system, const char *path)
{
	char folder[PATH_MAX];

	TRY(find_folder(system, path, folder));
	const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int host_open_cgroup(const char *path)
{
	struct system_state system = { 0 };
	const int fd = system_open_cgroup(&system, path);

	arena_free(&system.arena);
	return fd;
}

static int is_child(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
	       strcmp(entry->d_name, "..") != 0;
}

/* `path` is "" for the root. A cgroup that goes meanwhile has no children. */
static int add_cgroups(struct arena *arena, const char *mount, const char *path, strings *paths)
{
	struct dirent **children = NULL;
	const int count =
		scandir(arena_printf(arena, "%s%s", mount, path), &children, is_child, versionsort);
	int err = strings_push(arena, paths, *path ? path : "/");

	for (int i = 0; i < count; i++) {
		const char *child = arena_printf(arena, "%s/%s", path, children[i]->d_name);

		if (!arena_status(arena, err))
			err = add_cgroups(arena, mount, child, paths);
		free(children[i]);
	}
	free(children);
	return arena_status(arena, err);
}

int host_cgroups(struct arena *arena, strings *paths)
{
	struct system_state system = { 0 };
	const int err = find_mount(&system) ? add_cgroups(arena, system.mount, "", paths)
					    : arena_status(&system.arena, 0);

	arena_free(&system.arena);
	return err;
}

/* A line of /proc/self/cgroup is ID:CONTROLLERS:PATH, with no controllers on version 2. */
static int find_home(struct system_state *system)
{
	struct arena *arena = &system->arena;
	const char *text = sysfs_text(arena, "/proc/self/cgroup");
	strings lines = { 0 };

	TRY(strings_split(arena, &lines, text ? text : "", "\n"));
	for (size_t i = 0; i < lines.n; i++) {
		const char *controllers = strchr(lines.v[i], ':'),
			   *path = controllers ? strchr(controllers + 1, ':') : NULL,
			   *named = path ? strstr(controllers, "perf_event") : NULL;

		if (!path || (system->unified ? path != controllers + 1 : !named || named > path))
			continue;
		const char *folder = arena_printf(arena, "%s%s", system->mount, path + 1);

		TRY(arena_status(arena, 0));
		/* A task that could not come back must not leave. */
		if (access(arena_printf(arena, "%s/cgroup.procs", folder), W_OK))
			return -errno;
		system->home = folder;
		return 0;
	}
	return -ENOENT;
}

int system_join(struct system_state *system, int pid, const char *path)
{
	char folder[PATH_MAX];

	if (!system->may_change)
		return -EPERM;
	TRY(find_folder(system, path, folder));
	if (!system->home)
		TRY(find_home(system));
	return write_number(folder, "cgroup.procs", pid);
}

static const char *cpu_folder(struct system_state *system, int cpu)
{
	return arena_printf(&system->arena, "/sys/devices/system/cpu/cpu%d", cpu);
}

int system_set_online(struct system_state *system, int cpu, bool online)
{
	if (!system->may_change)
		return -EPERM;
	if (cpu < 0 || cpu >= MAX_CPUS)
		return -EINVAL;
	const char *folder = cpu_folder(system, cpu);
	const int before =
		sysfs_int(&system->arena, arena_printf(&system->arena, "%s/online", folder), -1);

	TRY(arena_status(&system->arena, 0));
	TRY(write_number(folder, "online", online));
	if (before != online && !cpuset_has(&system->taken_offline, cpu) &&
	    !cpuset_has(&system->brought_online, cpu))
		cpuset_add(online ? &system->brought_online : &system->taken_offline, cpu);
	return 0;
}

static void note_failure(int err, const char *what, const char *folder, int *first,
			 struct diag *diag)
{
	if (err && !*first)
		*first = FAIL_AS(-EIO, diag, NOWHERE,
				 "the system is not as it was: cannot %s %s: %s", what, folder,
				 strerror(-err));
}

int system_restore(struct system_state *system, struct diag *diag)
{
	int first = 0;

	FOR_EACH_CPU(cpu, &system->taken_offline)
		note_failure(write_number(cpu_folder(system, cpu), "online", 1), "bring back",
			     cpu_folder(system, cpu), &first, diag);
	FOR_EACH_CPU(cpu, &system->brought_online)
		note_failure(write_number(cpu_folder(system, cpu), "online", 0), "take offline",
			     cpu_folder(system, cpu), &first, diag);
	if (system->home)
		note_failure(write_number(system->home, "cgroup.procs", 0), "return to",
			     system->home, &first, diag);
	for (size_t i = system->made.n; i-- > 0;)
		note_failure(rmdir(system->made.v[i]) ? -errno : 0, "remove", system->made.v[i],
			     &first, diag);
	arena_free(&system->arena);
	*system = (struct system_state){ .may_change = system->may_change };
	return first;
}
