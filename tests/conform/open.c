/* What perf_event_open() accepts, which errno it gives, and in what order it checks. */
#include "tests/conform/conform.h"

enum { CONFIG3_OFFSET = 128, AUX_ACTION_OFFSET = 116, UNKNOWN_TYPE = 4000 };

#define BIT(n) (UINT64_C(1) << (n))

/* Opens an attr of `size` bytes, in which the byte at `offset` (unless 0) is `value`. */
static int open_sized(uint32_t size, size_t offset, uint8_t value, uint32_t *size_after)
{
	static union {
		struct perf_event_attr attr;
		uint8_t bytes[2 * PAGE];
	} room;

	memset(&room, 0, sizeof(room));
	room.attr = *HARDWARE();
	room.attr.size = size;
	if (offset)
		room.bytes[offset] = value;
	const int fd = open_self(&room.attr);

	*size_after = room.attr.size;
	return fd;
}

static void sizes(void)
{
	static const uint32_t tried[] = { 0, 1, 63, 64, 65, 72, 128, 136, 144, 4096, 4097 };
	uint8_t *pages =
		mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint32_t after;
	char name[32];

	for (size_t i = 0; i < COUNT_OF(tried); i++) {
		snprintf(name, sizeof(name), "%u bytes", tried[i]);
		opens(name, open_sized(tried[i], 0, 0, &after));
	}
	close(open_sized(63, 0, 0, &after));
	number("size written back when too small", after);
	close(open_sized(0, 0, 0, &after));
	number("size left by a success with 0", after);
	opens("config3 set", open_sized(136, CONFIG3_OFFSET, 1, &after));
	opens("byte 136 set", open_sized(144, 136, 1, &after));
	number("size written back for an unknown field", after);
	opens("last byte of 4096 set", open_sized(4096, 4095, 1, &after));
	opens("reserved field past the size",
	      open_sized(64, offsetof(struct perf_event_attr, __reserved_2), 1, &after));
	opens("reserved field within the size",
	      open_sized(128, offsetof(struct perf_event_attr, __reserved_2), 1, &after));
	opens("reserved bit of aux_action", open_sized(128, AUX_ACTION_OFFSET, 0x80, &after));
	opens("null attr", open_self(NULL));

	uint8_t *last = pages + PAGE - 64;

	munmap(pages + PAGE, PAGE);
	memcpy(last, HARDWARE(), 64);
	opens("attr runs off its page", event_open(last, 0, -1, -1, 0));
	memcpy(last + offsetof(struct perf_event_attr, size), &(uint32_t){ 64 }, sizeof(uint32_t));
	opens("attr ends with its page", event_open(last, 0, -1, -1, 0));
	memcpy(last + offsetof(struct perf_event_attr, size), &(uint32_t){ 8 }, sizeof(uint32_t));
	mprotect(pages, PAGE, PROT_READ);
	opens("bad size in read-only memory", event_open(last, 0, -1, -1, 0));
}

static void flags(void)
{
	const int leader = open_self(HARDWARE(.read_format = PERF_FORMAT_GROUP));
	const int closing = event_open(HARDWARE(), 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	const int file = open("/dev/null", O_RDONLY);
	uint64_t words[8] = { 0 };

	opens("unknown", event_open(HARDWARE(), 0, -1, -1, 16));
	opens("unknown above 32 bits", event_open(HARDWARE(), 0, -1, -1, BIT(32)));
	number("close-on-exec by default", fcntl(leader, F_GETFD));
	number("close-on-exec with FD_CLOEXEC", fcntl(closing, F_GETFD));
	outcome("FD_NO_GROUP", event_open(HARDWARE(), 0, -1, leader, PERF_FLAG_FD_NO_GROUP));
	number("FD_NO_GROUP leaves the group's read at", read(leader, words, sizeof(words)));
	opens("FD_NO_GROUP on another CPU",
	      event_open(HARDWARE(), 0, 0, leader, PERF_FLAG_FD_NO_GROUP));
	opens("FD_NO_GROUP with a closed descriptor",
	      event_open(HARDWARE(), 0, -1, NO_SUCH_FD, PERF_FLAG_FD_NO_GROUP));
	opens("FD_OUTPUT with no leader", event_open(HARDWARE(), 0, -1, -1, PERF_FLAG_FD_OUTPUT));
	opens("FD_OUTPUT to an unmapped leader",
	      event_open(HARDWARE(), 0, -1, leader, PERF_FLAG_FD_OUTPUT));
	map_pages(leader, 2);
	opens("FD_OUTPUT to a mapped leader",
	      event_open(HARDWARE(), 0, -1, leader, PERF_FLAG_FD_OUTPUT));
	opens("PID_CGROUP with pid -1", event_open(HARDWARE(), -1, 0, -1, PERF_FLAG_PID_CGROUP));
	opens("PID_CGROUP with cpu -1", event_open(HARDWARE(), file, -1, -1, PERF_FLAG_PID_CGROUP));
	opens("PID_CGROUP with a closed descriptor",
	      event_open(HARDWARE(), NO_SUCH_FD, 0, -1, PERF_FLAG_PID_CGROUP));
	opens("PID_CGROUP with a plain file",
	      event_open(HARDWARE(), file, 0, -1, PERF_FLAG_PID_CGROUP));
}

static void targets(void)
{
	opens("own pid", event_open(HARDWARE(), getpid(), -1, -1, 0));
	opens("task on one CPU", event_open(HARDWARE(), 0, 1, -1, 0));
	opens("whole CPU", event_open(HARDWARE(), -1, 1, -1, 0));
	opens("neither task nor CPU", event_open(HARDWARE(), -1, -1, -1, 0));
	opens("pid -2", event_open(HARDWARE(), -2, 0, -1, 0));
	opens("missing pid", event_open(HARDWARE(), NO_SUCH_PID, -1, -1, 0));
	opens("cpu -2", event_open(HARDWARE(), 0, -2, -1, 0));
	opens("missing CPU for a task", event_open(HARDWARE(), 0, NO_SUCH_CPU, -1, 0));
	opens("missing CPU", event_open(HARDWARE(), -1, NO_SUCH_CPU, -1, 0));
	opens("task-clock on a whole CPU", event_open(TASK_CLOCK(), -1, 0, -1, 0));
	opens("inherit on a whole CPU", event_open(HARDWARE(.inherit = 1), -1, 0, -1, 0));
	opens("sigtrap on a task", open_self(HARDWARE(.sigtrap = 1, .remove_on_exec = 1)));
	opens("sigtrap on a whole CPU",
	      event_open(HARDWARE(.sigtrap = 1, .remove_on_exec = 1), -1, 0, -1, 0));
}

/* Each call has two faults, and the errno tells which is found first. */
static void order(void)
{
	struct perf_event_attr *small = HARDWARE(), *unknown = ATTR(UNKNOWN_TYPE, 0);
	const int leader = open_self(HARDWARE());

	small->size = 8;
	opens("flags, null attr", event_open(NULL, 0, -1, -1, 16));
	opens("flags, size", event_open(small, 0, -1, -1, 16));
	opens("flags, leader", event_open(HARDWARE(), 0, -1, NO_SUCH_FD, 16));
	opens("size, leader", event_open(small, 0, -1, NO_SUCH_FD, 0));
	opens("read_format, leader", open_member(HARDWARE(.read_format = BIT(20)), NO_SUCH_FD));
	opens("period, pid",
	      event_open(HARDWARE(.sample_period = BIT(63)), NO_SUCH_PID, -1, -1, 0));
	opens("cgroup arguments, leader",
	      event_open(HARDWARE(), -1, 0, NO_SUCH_FD, PERF_FLAG_PID_CGROUP));
	opens("leader, pid", event_open(HARDWARE(), NO_SUCH_PID, -1, NO_SUCH_FD, 0));
	opens("pid, cpu", event_open(HARDWARE(), NO_SUCH_PID, NO_SUCH_CPU, -1, 0));
	opens("pid, type", event_open(unknown, NO_SUCH_PID, -1, -1, 0));
	opens("cpu, type", event_open(unknown, 0, NO_SUCH_CPU, -1, 0));
	opens("inherit unlike the leader's, type",
	      open_member(ATTR(UNKNOWN_TYPE, 0, .inherit = 1), leader));
	opens("type, pinned member", open_member(ATTR(UNKNOWN_TYPE, 0, .pinned = 1), leader));
	opens("type, CPU unlike the leader's", event_open(unknown, 0, 0, leader, 0));
	opens("type, clock", open_self(ATTR(UNKNOWN_TYPE, 0, .use_clockid = 1, .clockid = 99)));
}

static void fields(void)
{
	const uint64_t regs = PERF_SAMPLE_REGS_USER, stack = PERF_SAMPLE_STACK_USER;

	opens("reserved flag", open_self(HARDWARE(.__reserved_1 = 1 << 20)));
	opens("read_format bit 4", open_self(HARDWARE(.read_format = BIT(4))));
	opens("read_format bit 5", open_self(HARDWARE(.read_format = BIT(5))));
	opens("sample_type bit 24", open_self(HARDWARE(.sample_type = BIT(24))));
	opens("sample_type bit 25", open_self(HARDWARE(.sample_type = BIT(25))));
	opens("both kinds of weight",
	      open_self(HARDWARE(.sample_type = PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)));
	opens("user registers", open_self(HARDWARE(.sample_type = regs, .sample_regs_user = 1)));
	opens("no user registers", open_self(HARDWARE(.sample_type = regs)));
	opens("unknown user register",
	      open_self(HARDWARE(.sample_type = regs, .sample_regs_user = BIT(30))));
	opens("no interrupt registers", open_self(HARDWARE(.sample_type = PERF_SAMPLE_REGS_INTR)));
	opens("stack of 8", open_self(HARDWARE(.sample_type = stack, .sample_stack_user = 8)));
	opens("stack of 12", open_self(HARDWARE(.sample_type = stack, .sample_stack_user = 12)));
	opens("stack of 65536",
	      open_self(HARDWARE(.sample_type = stack, .sample_stack_user = 65536)));
	opens("call chain of 65535",
	      open_self(HARDWARE(.sample_type = PERF_SAMPLE_CALLCHAIN, .sample_max_stack = 65535)));
	opens("inherit with SAMPLE_READ",
	      open_self(HARDWARE(.inherit = 1, .sample_type = PERF_SAMPLE_READ)));
	opens("inherit with SAMPLE_READ and TID",
	      open_self(HARDWARE(.inherit = 1, .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID)));
	opens("inherit with FORMAT_GROUP",
	      open_self(HARDWARE(.inherit = 1, .read_format = PERF_FORMAT_GROUP)));
	opens("inherit_thread alone", open_self(HARDWARE(.inherit_thread = 1)));
	opens("remove and enable on exec",
	      open_self(HARDWARE(.remove_on_exec = 1, .enable_on_exec = 1)));
	opens("sigtrap alone", open_self(HARDWARE(.sigtrap = 1)));
	opens("all levels excluded",
	      open_self(HARDWARE(.exclude_user = 1, .exclude_kernel = 1, .exclude_hv = 1)));
	opens("exclude_idle", open_self(HARDWARE(.exclude_idle = 1)));
	opens("host and guest excluded",
	      open_self(HARDWARE(.exclude_host = 1, .exclude_guest = 1)));
	opens("freq with no frequency", open_self(HARDWARE(.freq = 1)));
	opens("precise with no period", open_self(HARDWARE(.precise_ip = 1)));
	opens("precise software event", open_self(TASK_CLOCK(.precise_ip = 3)));
	opens("aux_output", open_self(HARDWARE(.aux_output = 1)));
	opens("aux_output on software", open_self(TASK_CLOCK(.aux_output = 1)));
	opens("aux_sample_size with no leader", open_self(HARDWARE(.aux_sample_size = 8)));
	opens("branch stack of no kind",
	      open_self(HARDWARE(.sample_type = PERF_SAMPLE_BRANCH_STACK)));
	opens("branch stack", open_self(HARDWARE(.sample_type = PERF_SAMPLE_BRANCH_STACK,
						 .branch_sample_type = PERF_SAMPLE_BRANCH_ANY)));
	opens("branch stack on software",
	      open_self(TASK_CLOCK(.sample_type = PERF_SAMPLE_BRANCH_STACK,
				   .branch_sample_type = PERF_SAMPLE_BRANCH_ANY)));
	opens("unknown branch kind, unused", open_self(HARDWARE(.branch_sample_type = BIT(40))));
}

static void clocks(void)
{
	static const clockid_t tried[] = { CLOCK_REALTIME,	     CLOCK_MONOTONIC,
					   CLOCK_PROCESS_CPUTIME_ID, CLOCK_MONOTONIC_RAW,
					   CLOCK_BOOTTIME,	     CLOCK_TAI };
	const int leader = open_self(HARDWARE());
	char name[32];

	for (size_t i = 0; i < COUNT_OF(tried); i++) {
		snprintf(name, sizeof(name), "hardware on clock %d", tried[i]);
		opens(name, open_self(HARDWARE(.use_clockid = 1, .clockid = tried[i])));
		snprintf(name, sizeof(name), "software on clock %d", tried[i]);
		opens(name, open_self(TASK_CLOCK(.use_clockid = 1, .clockid = tried[i])));
	}
	opens("unknown clock, unused", open_self(HARDWARE(.clockid = 99)));
	opens("member on another clock",
	      open_member(HARDWARE(.use_clockid = 1, .clockid = CLOCK_MONOTONIC), leader));
}

static void types(void)
{
	const uint64_t instructions = PERF_COUNT_HW_INSTRUCTIONS;
	char name[32];

	for (unsigned int config = 0; config <= 10; config++) {
		snprintf(name, sizeof(name), "hardware %u", config);
		opens(name, open_self(ATTR(PERF_TYPE_HARDWARE, config)));
	}
	for (unsigned int config = 0; config <= 12; config++) {
		snprintf(name, sizeof(name), "software %u", config);
		opens(name, open_self(ATTR(PERF_TYPE_SOFTWARE, config)));
	}
	opens("software above 32 bits", open_self(ATTR(PERF_TYPE_SOFTWARE, BIT(32))));
	opens("unknown type", open_self(ATTR(UNKNOWN_TYPE, 0)));
	opens("largest type", open_self(ATTR(UINT32_MAX, 0)));
	opens("cache 7", open_self(ATTR(PERF_TYPE_HW_CACHE, 7)));
	opens("cache operation 3", open_self(ATTR(PERF_TYPE_HW_CACHE, 3 << 8)));
	opens("cache result 2", open_self(ATTR(PERF_TYPE_HW_CACHE, 2 << 16)));
	opens("cache with bit 24", open_self(ATTR(PERF_TYPE_HW_CACHE, BIT(24))));
	opens("hardware that names the raw PMU",
	      open_self(ATTR(PERF_TYPE_HARDWARE, (uint64_t)PERF_TYPE_RAW << 32 | instructions)));
	opens("hardware that names the software PMU",
	      open_self(
		      ATTR(PERF_TYPE_HARDWARE, (uint64_t)PERF_TYPE_SOFTWARE << 32 | instructions)));
	opens("hardware that names no known PMU",
	      open_self(ATTR(PERF_TYPE_HARDWARE, (uint64_t)UNKNOWN_TYPE << 32 | instructions)));
	opens("hardware with config1", open_self(HARDWARE(.config1 = 1)));
	opens("raw 0", open_self(ATTR(PERF_TYPE_RAW, 0)));
	opens("raw with every bit", open_self(ATTR(PERF_TYPE_RAW, UINT64_MAX, .disabled = 1)));
	opens("raw 0x1b7 with every config1 bit",
	      open_self(ATTR(PERF_TYPE_RAW, 0x1b7, .config1 = UINT64_MAX, .disabled = 1)));
}

static void groups(void)
{
	const int leader = open_self(HARDWARE()), member = open_member(HARDWARE(), leader);
	const int software = open_self(TASK_CLOCK());
	const int whole_cpu = event_open(HARDWARE(), -1, 0, -1, 0);
	const int pinned = open_self(HARDWARE(.pinned = 1, .disabled = 1));

	opens("leader is closed", open_member(HARDWARE(), NO_SUCH_FD));
	opens("leader is -2", open_member(HARDWARE(), -2));
	opens("leader is a plain file", open_member(HARDWARE(), open("/dev/null", O_RDONLY)));
	opens("leader is a member", open_member(HARDWARE(), member));
	opens("leader is a copy", open_member(HARDWARE(), dup(leader)));
	opens("leader is pinned", open_member(HARDWARE(), pinned));
	opens("pinned member", open_member(HARDWARE(.pinned = 1), pinned));
	opens("exclusive member", open_member(HARDWARE(.exclusive = 1), leader));
	opens("member inherits alone", open_member(HARDWARE(.inherit = 1), leader));
	opens("member inherits alone on a whole CPU",
	      event_open(HARDWARE(.inherit = 1), -1, 0, whole_cpu, 0));
	opens("member on one CPU", event_open(HARDWARE(), 0, 0, leader, 0));
	opens("member on another whole CPU", event_open(HARDWARE(), -1, 1, whole_cpu, 0));
	opens("task member of a whole CPU", event_open(HARDWARE(), 0, 0, whole_cpu, 0));
	opens("member of another task", event_open(HARDWARE(), getppid(), -1, leader, 0));
	opens("software member", open_member(TASK_CLOCK(), leader));
	opens("hardware member of software", open_member(HARDWARE(), software));
}

/* How many members can join a leader, up to `most`; errno then says why no more. */
static int fill(const struct perf_event_attr *attr, int leader, int most)
{
	int members = 0;

	errno = 0;
	while (members < most && open_member(attr, leader) >= 0)
		members++;
	return members;
}

static void limits(void)
{
	const uint64_t widest = TIMES | PERF_FORMAT_GROUP | PERF_FORMAT_ID | FORMAT_LOST;
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	number("enabled hardware members",
	       fill(HARDWARE(), open_self(HARDWARE(.disabled = 1)), 40));
	number("disabled hardware members",
	       fill(HARDWARE(.disabled = 1), open_self(HARDWARE(.disabled = 1)), 40));
	const int members =
		fill(SOFTWARE(DUMMY), open_self(SOFTWARE(DUMMY, .read_format = widest)), 1000);

	outcome("one member too many for a read", errno ? -1 : 0);
	number("members within the widest read", members);
	const int narrow = open_self(SOFTWARE(DUMMY, .read_format = PERF_FORMAT_GROUP));

	number("members with a wide format of their own",
	       fill(SOFTWARE(DUMMY, .read_format = PERF_FORMAT_ID | FORMAT_LOST), narrow, 700));
	files.rlim_cur = 0;
	setrlimit(RLIMIT_NOFILE, &files);
	opens("no descriptor left", open_self(HARDWARE()));
	opens("no descriptor left, read_format", open_self(HARDWARE(.read_format = BIT(20))));
	opens("no descriptor left, type", open_self(ATTR(UNKNOWN_TYPE, 0)));
}

static void other_pmu(const char *pmu, uint64_t config)
{
	const int found = pmu_type(pmu);
	const uint32_t type = (uint32_t)found;

	section_name = pmu;
	truth("exists", found >= 0);
	if (found < 0)
		return;
	const int core = event_open(HARDWARE(), -1, 0, -1, 0);
	const int software = event_open(SOFTWARE(CPU_CLOCK), -1, 0, -1, 0);
	const int own = event_open(ATTR(type, config), -1, 0, -1, 0);
	const int far = event_open(ATTR(type, config), -1, 1, -1, 0);

	outcome("CPU 0", own);
	outcome("CPU 1", far);
	opens("task", open_self(ATTR(type, config)));
	opens("task on CPU 0", event_open(ATTR(type, config), 0, 0, -1, 0));
	opens("config 0x77", event_open(ATTR(type, 0x77), -1, 0, -1, 0));
	opens("config with bit 62", event_open(ATTR(type, config | BIT(62)), -1, 0, -1, 0));
	opens("config1", event_open(ATTR(type, config, .config1 = 1), -1, 0, -1, 0));
	opens("exclude_kernel", event_open(ATTR(type, config, .exclude_kernel = 1), -1, 0, -1, 0));
	opens("exclude_guest", event_open(ATTR(type, config, .exclude_guest = 1), -1, 0, -1, 0));
	opens("period", event_open(ATTR(type, config, .sample_period = 100000), -1, 0, -1, 0));
	opens("pinned", event_open(ATTR(type, config, .pinned = 1, .disabled = 1), -1, 0, -1, 0));
	opens("member of the core PMU", event_open(ATTR(type, config), -1, 0, core, 0));
	opens("member of software", event_open(ATTR(type, config), -1, 0, software, 0));
	opens("leads the core PMU", event_open(HARDWARE(), -1, 0, own, 0));
	opens("leads software", event_open(SOFTWARE(CPU_CLOCK), -1, 0, own, 0));
	opens("leads software on CPU 1", event_open(SOFTWARE(CPU_CLOCK), -1, 1, far, 0));
	opens("leads its own kind on CPU 1", event_open(ATTR(type, config), -1, 1, far, 0));
}

static void other_pmus(void)
{
	other_pmu("msr", 0);
	other_pmu("power", 2);
	other_pmu("cstate_core", 2);
	other_pmu("uncore_cbox_0", 0x22);
	other_pmu("amd_l3", 0x104);
	other_pmu("amd_df", 0x7);
}

int main(void)
{
	section("size", sizes);
	section("flags", flags);
	section("target", targets);
	section("order", order);
	section("field", fields);
	section("clock", clocks);
	section("type", types);
	section("group", groups);
	section("limit", limits);
	section("pmu", other_pmus);
	return 0;
}
