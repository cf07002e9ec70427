/* Real shared counters, over a fake of the kernel's BPF side. */
#include "host/bperf/bperf.h"
#include "host/host.h"
#include "tests/bperf/fake_kernel.h"
#include "tests/support/support.h"

#include <sys/stat.h>
#include <unistd.h>

static struct model zen;
static struct diag diag;

static struct backend *client(const char *map)
{
	struct backend *backend;

	assert_ok(host_new(&backend, &diag), &diag);
	backend->machine = zen.machine;
	assert_ok(bperf_enable(backend, map), NULL);
	return backend;
}

static int try_open(struct backend *backend, struct open_call call)
{
	call.attr.size = sizeof(call.attr);
	call.attr.read_format = FORMAT_TIMES;
	call.group = -1;
	call.diag = &diag;
	fake.now_ns++; /* a working leader always has some time to show */
	return backend->ops->open_shared(backend, &call);
}

static struct open_call on_cpu(uint64_t config, int cpu)
{
	return (struct open_call){ .attr = { .type = PERF_TYPE_RAW, .config = config },
				   .pid = -1,
				   .cpu = cpu };
}

static void control(struct backend *backend, int handle, enum control op)
{
	assert_ok(backend->ops->control(backend, handle, op, false), NULL);
}

static int start(struct backend *backend, struct open_call call)
{
	const int handle = try_open(backend, call);

	assert_ok(handle, &diag);
	control(backend, handle, CONTROL_ENABLE);
	return handle;
}

static uint64_t counted_ns(struct backend *backend, int handle)
{
	uint64_t words[3];

	assert_int_equal(backend->ops->read(backend, handle, words, sizeof(words)), sizeof(words));
	assert_int_equal(words[0], 2 * words[1]);
	assert_int_equal(words[2], words[1]);
	return words[1];
}

static void check_refused(struct backend *backend, struct open_call call, const char *message)
{
	assert_int_equal(try_open(backend, call), -ECANCELED);
	assert_contains(diag.text, message);
}

static int set_up(void **state)
{
	(void)state;
	fake_reset();
	model_of(&zen, "amd-zen2");
	return 0;
}

static int tear_down(void **state)
{
	const int left = fake_descriptors();

	(void)state;
	model_free(&zen);
	fake_reset();
	return left;
}

static void an_idle_cpu_counts_from_enable_to_disable(void **state)
{
	struct backend *b = client(NULL);
	const int handle = try_open(b, on_cpu(1, 2));
	uint64_t words[3];

	(void)state;
	fake.now_ns = 300;
	control(b, handle, CONTROL_ENABLE);
	fake.now_ns += 400;
	assert_int_equal(counted_ns(b, handle), 400);
	fake.now_ns += 600;
	control(b, handle, CONTROL_DISABLE);
	fake.now_ns += 50;
	fake_switch(2, (struct fake_task){ 0 });
	assert_int_equal(counted_ns(b, handle), 1000);

	/* An event that can no longer be read adds nothing, not its last slice again. */
	control(b, handle, CONTROL_ENABLE);
	fake.events_unreadable = true;
	fake.now_ns += 70;
	assert_int_equal(counted_ns(b, handle), 1000);
	control(b, handle, CONTROL_RESET);
	assert_int_equal(b->ops->read(b, handle, words, sizeof(words)), sizeof(words));
	assert_int_equal(words[0], 0);
	assert_int_equal(b->ops->read(b, handle, words, sizeof(words[0])), -ENOSPC);
	b->ops->close(b, handle);
	assert_int_equal(b->ops->read(b, handle, words, sizeof(words)), -EBADF);
	assert_int_equal(b->ops->control(b, handle, CONTROL_ENABLE, false), -EBADF);
	backend_free(b);
}

static void clients_share_a_leader_that_outlives_its_maker(void **state)
{
	struct backend *maker = client(NULL), *other = client(NULL);

	(void)state;
	start(maker, on_cpu(1, 0));
	const int handle = start(other, on_cpu(1, 3));

	assert_int_equal(fake.nr_opened, FAKE_CPUS);
	assert_int_equal(fake.opened[0].read_format, 0);
	assert_int_equal(fake_pinned_room(), 100);
	backend_free(maker);
	fake.now_ns += 90;
	assert_int_equal(counted_ns(other, handle), 90);

	/* A repeated run keeps its leader; a later client replaces the stale entry. */
	other->ops->close(other, handle);
	start(other, on_cpu(1, 3));
	assert_int_equal(fake.nr_opened, FAKE_CPUS);
	backend_free(other);
	other = client(NULL);
	start(other, on_cpu(1, 3));
	assert_int_equal(fake.nr_opened, 2 * FAKE_CPUS);
	assert_int_equal(fake_pinned_entries(), 1);
	backend_free(other);
}

static void a_leader_that_misses_a_cpu_is_replaced(void **state)
{
	struct cpuset *online = &zen.machine->hardware.online;
	const struct cpuset all = *online;
	struct backend *early = client(NULL), *late = client(NULL);
	const struct open_call call = { .pid = -1, .cpu = 3 };

	(void)state;
	assert_true(cpuset_parse("0-2", online));
	start(early, (struct open_call){ .pid = -1 });
	*online = all;
	const int handle = start(late, call);

	fake.now_ns += 40;
	assert_int_equal(counted_ns(late, handle), 40);
	assert_int_equal(fake.nr_opened, 3 + FAKE_CPUS);
	assert_int_equal(fake_pinned_entries(), 1);
	backend_free(early);
	backend_free(late);
}

static void keys_are_perfs(void **state)
{
	static const struct {
		struct perf_event_attr attr;
		bool excludes_guests;
	} cases[] = { { { .config = 1, .inherit = 1 }, true },
		      { { .config = 2, .exclude_kernel = 1, .exclude_hv = 1 }, true },
		      { { .config = 3, .exclude_user = 1, .exclude_hv = 1 }, false },
		      { { .config = 4, .pinned = 1 }, false },
		      { { .config = 5, .exclude_host = 1 }, false },
		      { { .type = 9, .config = 6 }, false } };
	struct backend *b = client(NULL), *other = client(NULL);

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start(b, (struct open_call){ .attr = cases[i].attr, .pid = -1 });
		assert_int_equal(fake.opened[fake.nr_opened - 1].exclude_guest,
				 cases[i].excludes_guests);
		assert_false(fake.opened[fake.nr_opened - 1].inherit);
	}
	/* Who says nothing of guests follows a leader that does. */
	struct open_call call = on_cpu(7, 0);

	call.attr.pinned = call.attr.exclude_guest = 1;
	start(b, call);
	call.attr.exclude_guest = 0;
	start(other, call);
	assert_int_equal(fake_pinned_entries(), COUNT_OF(cases) + 1);
	backend_free(b);
	backend_free(other);
}

static void an_uncore_event_is_counted_where_its_domain_has_it(void **state)
{
	struct open_call call = { .attr = { .type = 9, .config = 1 }, .pid = -1, .cpu = 3 };
	struct backend *b = client(NULL);
	const int handle = start(b, call);

	(void)state;
	fake.now_ns += 10;
	assert_int_equal(fake.nr_opened, 2);
	assert_int_equal(counted_ns(b, handle), 10);
	call.pid = 0;
	call.cpu = -1;
	assert_int_equal(try_open(b, call), -EINVAL);
	backend_free(b);
}

static void a_full_map_loses_its_stale_entries(void **state)
{
	struct backend *gone = client(NULL), *b = client(NULL);
	struct open_call wide = on_cpu(1, 0);

	(void)state;
	fake_pin(FAKE_ATTR_SIZE, 8, 4);
	start(gone, on_cpu(1, 0));
	start(b, on_cpu(2, 0));
	start(gone, on_cpu(3, 0));
	start(gone, on_cpu(4, 0));
	check_refused(b, on_cpu(5, 0), "are in use. To have one of 100 made, remove " FAKE_MAP);
	backend_free(gone);
	assert_int_equal(try_open(b, on_cpu(FAKE_MISSING_EVENT, 0)), -ENOENT);
	start(b, on_cpu(5, 0));
	assert_int_equal(fake_pinned_entries(), 2);
	wide.attr.config3 = 1;
	check_refused(b, wide, "than the 128 bytes");
	backend_free(b);
}

static void a_leader_takes_38_clients(void **state)
{
	struct backend *clients[39];

	(void)state;
	for (size_t i = 0; i < COUNT_OF(clients); i++) {
		clients[i] = client(NULL);
		for (int cpu = 0; cpu < FAKE_CPUS; cpu++)
			assert_int_equal(MIN(try_open(clients[i], on_cpu(1, cpu)), 0),
					 i < 38 ? 0 : -E2BIG);
	}
	for (size_t i = 0; i < COUNT_OF(clients); i++)
		backend_free(clients[i]);
}

static uint64_t count_a_family(bool inherit)
{
	const struct fake_task parent = { .address = 0x100, .tid = (uint32_t)getpid() },
			       child = { .address = 0x200, .tid = 7 }, idle = { .address = 0x300 };
	struct backend *b = client(NULL);
	const int handle = start(b, (struct open_call){ .attr.inherit = inherit, .cpu = -1 });

	fake_switch(0, parent);
	fake.now_ns += 100;
	fake_tracepoint("task_newtask", 0, child.address);
	fake_switch(1, child);
	fake.now_ns += 20;
	fake_switch(0, idle);
	fake_switch(1, idle);

	/* Strangers get the child's address and the parent's id. */
	fake_tracepoint("sched_process_free", 1, child.address);
	fake_switch(1, child);
	fake_switch(2, (struct fake_task){ .address = 0x400, .tid = parent.tid });
	fake.now_ns += 5000;
	fake_switch(3, parent);
	fake.now_ns += 3;
	const uint64_t total = counted_ns(b, handle);

	fake_switch(2, idle);
	fake_switch(3, idle);
	backend_free(b);
	return total;
}

static void a_task_counts_with_its_children(void **state)
{
	(void)state;
	assert_int_equal(count_a_family(true), 143);
	assert_int_equal(count_a_family(false), 123);
}

static void tasks_that_cannot_be_followed_are_an_error(void **state)
{
	struct backend *b = client(NULL);
	const int handle = start(b, (struct open_call){ .cpu = -1 });
	uint64_t words[3];

	(void)state;
	assert_int_equal(try_open(b, (struct open_call){ .pid = INT32_MAX, .cpu = -1 }), -ESRCH);
	fake.no_room_for_members = true;
	fake_switch(0, (struct fake_task){ .address = 1, .tid = (uint32_t)getpid() });
	assert_int_equal(bperf_word_error(b->ops->read(b, handle, words, sizeof(words)), &diag),
			 -ECANCELED);
	assert_contains(diag.text, "too low");
	backend_free(b);
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_ino;
}

static void a_cgroup_counts_with_its_descendants_on_each_cpu(void **state)
{
	const uint64_t outer = inode_of(SOURCE_DIR), inner = inode_of(SOURCE_DIR "/host");
	struct backend *b = client(NULL);
	int handles[4];

	(void)state;
	for (int i = 0; i < 4; i++)
		handles[i] = start(
			b, (struct open_call){ .cgroup = i < 2 ? SOURCE_DIR : SOURCE_DIR "/host",
					       .cpu = i % 2 });
	fake_switch(0, (struct fake_task){ .cgroups = { 1, outer, inner } });
	fake.now_ns += 10;
	fake_switch(0, (struct fake_task){ .cgroups = { 1 } });
	fake_switch(1, (struct fake_task){ .cgroups = { 1, outer } });
	fake.now_ns += 200;
	for (int i = 0; i < 4; i++)
		assert_int_equal(counted_ns(b, handles[i]), ((const int[]){ 10, 200, 10, 0 })[i]);
	assert_int_equal(fake.nr_opened, FAKE_CPUS);
	fake.old_cgroups = true;
	check_refused(b, (struct open_call){ .cgroup = SOURCE_DIR "/sim" }, "version 1");
	backend_free(b);
}

static void each_obstacle_has_one_message(void **state)
{
	struct backend *b = client("/tmp/map");

	(void)state;
	check_refused(b, on_cpu(1, 0), "/tmp is in none: `mount -t bpf");
	backend_free(b);
	b = client(NULL);
	fake.get_error = -ENOSYS;
	check_refused(b, on_cpu(1, 0), "this kernel is built without it");
	fake.get_error = -EPERM;
	check_refused(b, on_cpu(1, 0), geteuid() ? "need root" : "Even root is refused");
	fake.get_error = -EMFILE;
	assert_int_equal(try_open(b, on_cpu(1, 0)), -EMFILE);
	fake.get_error = 0;
	fake_pin(FAKE_ATTR_SIZE, 4, 16);
	check_refused(b, on_cpu(1, 0), "is not a map of shared counters");

	fake_pin(FAKE_ATTR_SIZE, 8, 16);
	fake.load_error = -EPERM;
	check_refused(b, (struct open_call){ .cpu = -1 }, "cannot load their BPF programs");
	fake.load_error = -EINVAL;
	check_refused(b, on_cpu(1, 0), "CONFIG_BPF_JIT");
	fake.verifier_log =
		"0: R1=ctx\nunknown func bpf_perf_event_read_value\nprocessed 9 insns\n";
	check_refused(b, on_cpu(1, 0), "(EINVAL): unknown func bpf_perf_event_read_value");
	assert_int_equal(fake_pinned_entries(), 0);
	assert_int_equal(fake_descriptors(), 1);
	backend_free(b);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_idle_cpu_counts_from_enable_to_disable),
		TEST(clients_share_a_leader_that_outlives_its_maker),
		TEST(a_leader_that_misses_a_cpu_is_replaced),
		TEST(keys_are_perfs),
		TEST(an_uncore_event_is_counted_where_its_domain_has_it),
		TEST(a_full_map_loses_its_stale_entries),
		TEST(a_leader_takes_38_clients),
		TEST(a_task_counts_with_its_children),
		TEST(tasks_that_cannot_be_followed_are_an_error),
		TEST(a_cgroup_counts_with_its_descendants_on_each_cpu),
		TEST(each_obstacle_has_one_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
