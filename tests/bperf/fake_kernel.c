#include "tests/bperf/fake_kernel.h"

#include "tests/support/support.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_OBJECTS = 1024, MAX_FDS = 512, MAX_MAPS = 8, MAX_FOLLOWERS = 38, HASH_ROOM = 128 };

/* A map, a program or a link. Its id is its index, and a descriptor is a file that holds that. */
struct object {
	const char *name;
	struct bpf_map_info map;
	uint8_t *keys, *values;
	size_t used; /* of a hash's entries */
	struct object *maps[MAX_MAPS]; /* of a program */
	struct object *leader; /* of a follower */
	struct object *program; /* of a link */
	const char *tracepoint;
};

struct fake_kernel fake;

static struct {
	struct arena arena;
	struct object objects[MAX_OBJECTS];
	uint32_t last_id;
	struct object *pinned, *running, *target, *reused[MAX_MAPS];
	size_t nr_reused;
	uint32_t first_loaded; /* the id of the last load's first object */
	int cpu, lent; /* `lent` is the descriptor that libbpf would own */
	char *log;
} state = { .lent = -1 };

static struct object *new_object(const char *name)
{
	assert_true(++state.last_id < MAX_OBJECTS);
	state.objects[state.last_id].name = arena_strdup(&state.arena, name);
	return &state.objects[state.last_id];
}

static uint32_t id_of(const struct object *object)
{
	return (uint32_t)(object - state.objects);
}

static int descriptor_for(const struct object *object)
{
	const int fd = memfd_create("fake-bpf", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	assert_in_range(fd, 0, MAX_FDS - 1);
	assert_int_equal(ftruncate(fd, id_of(object)), 0);
	assert_int_equal(fcntl(fd, F_ADD_SEALS, F_SEAL_GROW), 0);
	return fd;
}

static struct object *object_of(int fd)
{
	struct stat status;

	return fcntl(fd, F_GET_SEALS) == F_SEAL_GROW && !fstat(fd, &status)
		       ? &state.objects[status.st_size]
		       : NULL;
}

/* Marks the objects that have a descriptor, and returns the number of those descriptors. */
static int find_held(bool held[MAX_OBJECTS])
{
	int count = 0;

	memset(held, 0, MAX_OBJECTS);
	for (int fd = 0; fd < MAX_FDS; fd++) {
		const struct object *object = fd == state.lent ? NULL : object_of(fd);

		if (object)
			held[id_of(object)] = ++count;
	}
	return count;
}

int fake_descriptors(void)
{
	bool held[MAX_OBJECTS];

	return find_held(held);
}

static int lend(const struct object *object)
{
	if (state.lent >= 0)
		close(state.lent);
	return state.lent = object ? descriptor_for(object) : -1;
}

void fake_reset(void)
{
	lend(NULL);
	arena_free(&state.arena);
	memset(&state, 0, sizeof(state));
	memset(&fake, 0, sizeof(fake));
	state.lent = -1;
}

static struct object *new_map(const char *name, struct bpf_map_info info)
{
	struct object *map = new_object(name);
	const bool hash = info.type == BPF_MAP_TYPE_HASH;
	const size_t copies = info.type == BPF_MAP_TYPE_PERCPU_ARRAY ? FAKE_CPUS : 1;

	map->map = info;
	map->map.id = id_of(map);
	map->keys = arena_alloc(&state.arena, HASH_ROOM, info.key_size);
	map->values = arena_alloc(&state.arena, hash ? HASH_ROOM : copies * info.max_entries,
				  info.value_size);
	return map;
}

static size_t find_key(const struct object *map, const void *key)
{
	size_t i = 0;

	while (i < map->used &&
	       memcmp(map->keys + i * map->map.key_size, key, map->map.key_size) != 0)
		i++;
	return i;
}

static void *lookup(const struct object *map, const void *key)
{
	const bool hash = map->map.type == BPF_MAP_TYPE_HASH;
	const size_t i = hash ? find_key(map, key) : *(const uint32_t *)key;

	if (i >= (hash ? map->used : map->map.max_entries))
		return NULL;
	return map->values + (map->map.type == BPF_MAP_TYPE_PERCPU_ARRAY ? (size_t)state.cpu : i) *
				     map->map.value_size;
}

static int update(struct object *map, const void *key, const void *value)
{
	if (!lookup(map, key)) {
		if (map->map.type != BPF_MAP_TYPE_HASH ||
		    map->used == MIN(map->map.max_entries, HASH_ROOM))
			return -E2BIG;
		memcpy(map->keys + map->used++ * map->map.key_size, key, map->map.key_size);
	}
	memcpy(lookup(map, key), value, map->map.value_size);
	return 0;
}

static int delete_key(struct object *map, const void *key)
{
	const size_t i = find_key(map, key), keys = map->map.key_size, values = map->map.value_size;

	if (i == map->used)
		return -ENOENT;
	map->used--;
	memmove(map->keys + i * keys, map->keys + (i + 1) * keys, (map->used - i) * keys);
	memmove(map->values + i * values, map->values + (i + 1) * values, (map->used - i) * values);
	return 0;
}

/* A program that uses a map which was not loaded with it would be refused. */
static struct object *map_of_program(const struct object *program, const char *name)
{
	for (size_t i = 0; i < MAX_MAPS && program->maps[i]; i++)
		if (strcmp(program->maps[i]->name, name) == 0)
			return program->maps[i];
	fail_msg("%s was loaded without %s", program->name, name);
	return NULL;
}

void *fake_lookup(const char *map, const void *key)
{
	return lookup(map_of_program(state.running, map), key);
}

long fake_update(const char *map, const void *key, const void *value)
{
	return fake.no_room_for_members ? -E2BIG
					: update(map_of_program(state.running, map), key, value);
}

long fake_delete(const char *map, const void *key)
{
	return delete_key(map_of_program(state.running, map), key);
}

int fake_cpu(void)
{
	return state.cpu;
}

static void run(struct object *program, int cpu, uint64_t argument, const bool *held)
{
	state.cpu = cpu;
	state.running = program;
	fake_call(program->name, argument);
	for (uint32_t id = 1; id <= state.last_id; id++)
		if (held[id] && state.objects[id].program &&
		    state.objects[id].program->leader == program)
			run(state.objects[id].program, cpu, 0, held);
}

void fake_tracepoint(const char *name, int cpu, uint64_t argument)
{
	bool held[MAX_OBJECTS];

	find_held(held);
	for (uint32_t id = 1; id <= state.last_id; id++)
		if (held[id] && state.objects[id].tracepoint &&
		    strcmp(state.objects[id].tracepoint, name) == 0)
			run(state.objects[id].program, cpu, argument, held);
}

void fake_switch(int cpu, struct fake_task next)
{
	fake_tracepoint("sched_switch", cpu, 0);
	fake.current[cpu] = next;
}

void fake_pin(uint32_t key_size, uint32_t value_size, uint32_t entries)
{
	state.pinned = new_map("", (struct bpf_map_info){ .type = BPF_MAP_TYPE_HASH,
							  .key_size = key_size,
							  .value_size = value_size,
							  .max_entries = entries });
}

size_t fake_pinned_room(void)
{
	return state.pinned ? state.pinned->map.max_entries : 0;
}

size_t fake_pinned_entries(void)
{
	return state.pinned->used;
}

/* The linker sends the product's calls of each NAME to __wrap_NAME. */
#define WRAP(name) \
	__typeof__(name) __wrap_##name; \
	int __wrap_##name
#define UNUSED __attribute__((unused))

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
WRAP(libbpf_num_possible_cpus)(void)
{
	return FAKE_CPUS;
}

WRAP(bpf_program__set_attach_target)(UNUSED struct bpf_program *program, int fd, const char *name)
{
	state.target = object_of(fd);
	assert_string_equal(state.target->name, name);
	return 0;
}

WRAP(bpf_map__reuse_fd)(struct bpf_map *map, int fd)
{
	state.reused[state.nr_reused++] = object_of(fd);
	assert_string_equal(object_of(fd)->name, bpf_map__name(map));
	return 0;
}

static struct object *load_map(const struct bpf_map *map)
{
	for (size_t i = 0; i < state.nr_reused; i++)
		if (strcmp(state.reused[i]->name, bpf_map__name(map)) == 0)
			return state.reused[i];
	return new_map(bpf_map__name(map),
		       (struct bpf_map_info){ .type = bpf_map__type(map),
					      .key_size = bpf_map__key_size(map),
					      .value_size = bpf_map__value_size(map),
					      .max_entries = bpf_map__max_entries(map) });
}

WRAP(bpf_object__load)(struct bpf_object *object)
{
	struct object *maps[MAX_MAPS] = { 0 };
	size_t count = 0;

	state.first_loaded = state.last_id + 1;
	for (struct bpf_map *map = NULL; (map = bpf_object__next_map(object, map));)
		if (bpf_map__autocreate(map))
			maps[count++] = load_map(map);
	for (struct bpf_program *each = NULL; (each = bpf_object__next_program(object, each));) {
		if (!bpf_program__autoload(each))
			continue;
		struct object *program = new_object(bpf_program__name(each));

		memcpy(program->maps, maps, sizeof(maps));
		program->leader = state.target;
	}
	state.nr_reused = 0;
	state.target = NULL;
	if (fake.verifier_log)
		sprintf(state.log, "%s", fake.verifier_log);
	return fake.load_error;
}

static int lend_loaded(const char *name)
{
	for (uint32_t id = state.first_loaded; id <= state.last_id; id++)
		if (strcmp(state.objects[id].name, name) == 0)
			return lend(&state.objects[id]);
	return -EINVAL;
}

WRAP(bpf_program__fd)(const struct bpf_program *program)
{
	return lend_loaded(bpf_program__name(program));
}

WRAP(bpf_map__fd)(const struct bpf_map *map)
{
	return lend_loaded(bpf_map__name(map));
}

WRAP(bpf_raw_tracepoint_open)(const char *name, int fd)
{
	struct object *program = object_of(fd);
	bool held[MAX_OBJECTS];
	int followers = 0;

	assert_int_equal(!name, program->leader != NULL);
	find_held(held);
	for (uint32_t id = 1; !name && id <= state.last_id; id++)
		followers += held[id] && state.objects[id].program &&
			     state.objects[id].program->leader == program->leader;
	if (followers == MAX_FOLLOWERS)
		return -E2BIG;
	struct object *link = new_object("link");

	link->program = program;
	link->tracepoint = name;
	return descriptor_for(link);
}

WRAP(bpf_prog_test_run_opts)(int fd, struct bpf_test_run_opts *options)
{
	bool held[MAX_OBJECTS];

	assert_int_equal(options->flags, BPF_F_TEST_RUN_ON_CPU);
	find_held(held);
	run(object_of(fd), (int)options->cpu, 0, held);
	return 0;
}

WRAP(bpf_obj_get)(const char *path)
{
	if (fake.get_error)
		return fake.get_error;
	return state.pinned && strcmp(path, FAKE_MAP) == 0 ? descriptor_for(state.pinned) : -ENOENT;
}

WRAP(bpf_map_create)
(enum bpf_map_type type, UNUSED const char *name, __u32 key_size, __u32 value_size, __u32 entries,
 UNUSED const struct bpf_map_create_opts *options)
{
	return descriptor_for(new_map("", (struct bpf_map_info){ .type = type,
								 .key_size = key_size,
								 .value_size = value_size,
								 .max_entries = entries }));
}

WRAP(bpf_obj_pin)(int fd, const char *path)
{
	assert_string_equal(path, FAKE_MAP);
	assert_null(state.pinned);
	state.pinned = object_of(fd);
	return 0;
}

WRAP(bpf_obj_get_info_by_fd)(int fd, void *info, UNUSED __u32 *size)
{
	const struct object *object = object_of(fd);

	if (object->program)
		*(struct bpf_link_info *)info =
			(struct bpf_link_info){ .id = id_of(object),
						.prog_id = id_of(object->program) };
	else
		*(struct bpf_map_info *)info = object->map;
	return 0;
}

WRAP(bpf_link_get_fd_by_id)(__u32 id)
{
	bool held[MAX_OBJECTS];

	find_held(held);
	return held[id] ? descriptor_for(&state.objects[id]) : -ENOENT;
}

WRAP(bpf_prog_get_fd_by_id)(__u32 id)
{
	return descriptor_for(&state.objects[id]);
}

WRAP(bpf_map_get_fd_by_id)(__u32 id)
{
	return descriptor_for(&state.objects[id]);
}

WRAP(bpf_map_lookup_elem)(int fd, const void *key, void *value)
{
	const struct object *map = object_of(fd);
	const size_t copies = map->map.type == BPF_MAP_TYPE_PERCPU_ARRAY ? FAKE_CPUS : 1;

	state.cpu = 0;
	const void *found = lookup(map, key);

	if (found)
		memcpy(value, found, copies * map->map.value_size);
	return found ? 0 : -ENOENT;
}

WRAP(bpf_map_update_elem)(int fd, const void *key, const void *value, UNUSED __u64 flags)
{
	return update(object_of(fd), key, value);
}

WRAP(bpf_map_delete_elem)(int fd, const void *key)
{
	return delete_key(object_of(fd), key);
}

/* As in the kernel, what follows a key that is not there is the first. */
WRAP(bpf_map_get_next_key)(int fd, const void *key, void *next)
{
	const struct object *map = object_of(fd);
	const size_t i = key && lookup(map, key) ? find_key(map, key) + 1 : 0;

	if (i < map->used)
		memcpy(next, map->keys + i * map->map.key_size, map->map.key_size);
	return i < map->used ? 0 : -ENOENT;
}

WRAP(statfs)(const char *path, struct statfs *out)
{
	out->f_type = strcmp(path, "/sys/fs/bpf") == 0 ? (__fsword_t)BPF_FS_MAGIC : TMPFS_MAGIC;
	return 0;
}

WRAP(fstatfs)(UNUSED int fd, struct statfs *out)
{
	out->f_type = fake.old_cgroups ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC;
	return 0;
}

/* Any folder stands for a cgroup, with its inode as the id. */
int __wrap_host_open_cgroup(const char *path);
int __wrap_host_open_cgroup(const char *path)
{
	const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

__typeof__(bpf_object__open_mem) __wrap_bpf_object__open_mem, __real_bpf_object__open_mem;
struct bpf_object *__wrap_bpf_object__open_mem(const void *image, size_t size,
					       const struct bpf_object_open_opts *options)
{
	state.log = options->kernel_log_buf;
	return __real_bpf_object__open_mem(image, size, options);
}

long __wrap_syscall(long number, ...);
long __wrap_syscall(long number, ...)
{
	va_list args;

	va_start(args, number);
	struct perf_event_attr *attr = va_arg(args, struct perf_event_attr *);

	va_end(args);
	assert_int_equal(number, SYS_perf_event_open);
	if (attr->size == 1 || attr->config == FAKE_MISSING_EVENT) {
		errno = attr->size == 1 ? E2BIG : ENOENT;
		attr->size = FAKE_ATTR_SIZE;
		return -1;
	}
	assert_true(fake.nr_opened < FAKE_EVENTS);
	fake.opened[fake.nr_opened++] = *attr;
	return open("/dev/null", O_RDONLY | O_CLOEXEC);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
