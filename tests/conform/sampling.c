/* Sampling: the ring's sizes, records, wakeups and signals; and the page that rdpmc uses. */
#include "tests/conform/conform.h"

#include <sys/epoll.h>

#define SAMPLER(...) TASK_CLOCK(.disabled = 1, .sample_period = MS, __VA_ARGS__)
#define TRACKER(...) SOFTWARE(DUMMY, __VA_ARGS__)
#define IDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

enum { READ_WRITE = PROT_READ | PROT_WRITE, RECORD_WORDS = 1024, ANY_TYPE = 0, SI_TRAP_PERF = 6 };

struct ring {
	int fd;
	size_t size;
	struct perf_event_mmap_page *page;
};

/* The latest record taken. `word` and `half` are two views of what follows its header. */
static struct {
	struct perf_event_header header;
	union {
		uint64_t word[RECORD_WORDS];
		uint32_t half[2 * RECORD_WORDS];
		char text[8 * RECORD_WORDS];
	};
} record;

static volatile sig_atomic_t signals_in, signals_hup, signal_fd, signal_code;

/* An event that fails to open or map gets a ring that stays empty. */
static struct ring ring_on(int fd, size_t data_pages)
{
	static struct perf_event_mmap_page empty;
	struct perf_event_mmap_page *page = map_pages(fd, 1 + data_pages);

	return (struct ring){ fd, data_pages * PAGE, page ? page : &empty };
}

static struct ring ring_open(const struct perf_event_attr *attr, size_t data_pages)
{
	return ring_on(open_self(attr), data_pages);
}

static void ring_close(struct ring ring)
{
	if (ring.fd >= 0)
		munmap(ring.page, PAGE + ring.size);
	close(ring.fd);
}

static uint64_t head_of(struct ring ring)
{
	return __atomic_load_n(&ring.page->data_head, __ATOMIC_ACQUIRE);
}

static void copy_out(struct ring ring, uint64_t at, void *to, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = ((const char *)ring.page)[PAGE + (at + i) % ring.size];
}

static bool load(struct ring ring, uint64_t at)
{
	memset(&record, 0, sizeof(record));
	copy_out(ring, at, &record.header, sizeof(record.header));
	if (!record.header.size || record.header.size > sizeof(record))
		return false;
	copy_out(ring, at, &record, record.header.size);
	return true;
}

/* Consumes records up to the next one of this type. */
static bool take(struct ring ring, uint32_t type)
{
	while (ring.page->data_tail != head_of(ring) && load(ring, ring.page->data_tail)) {
		__atomic_store_n(&ring.page->data_tail, ring.page->data_tail + record.header.size,
				 __ATOMIC_RELEASE);
		if (type == ANY_TYPE || record.header.type == type)
			return true;
	}
	memset(&record, 0, sizeof(record));
	return false;
}

static int take_all(struct ring ring, uint32_t type)
{
	int count = 0;

	while (take(ring, type))
		count++;
	return count;
}

static void run(struct ring ring, uint64_t ms)
{
	ioctl(ring.fd, PERF_EVENT_IOC_ENABLE, 0);
	spin(ms);
	ioctl(ring.fd, PERF_EVENT_IOC_DISABLE, 0);
}

static bool near(long value, long expected)
{
	return value >= expected * 3 / 4 && value <= expected * 5 / 4;
}

static void opening(void)
{
	opens("task-clock", open_self(SAMPLER()));
	opens("cpu-clock", open_self(SOFTWARE(CPU_CLOCK, .disabled = 1, .sample_period = MS)));
	opens("dummy with a period", open_self(SOFTWARE(DUMMY, .sample_period = 1)));
	opens("hardware", open_self(HARDWARE(.disabled = 1, .sample_period = MS)));
	opens("period of 1", open_self(TASK_CLOCK(.disabled = 1, .sample_period = 1)));
	opens("period of 2^63", open_self(TASK_CLOCK(.sample_period = UINT64_C(1) << 63)));
	opens("1000 Hz", open_self(HARDWARE(.disabled = 1, .freq = 1, .sample_freq = 1000)));
	opens("10 MHz", open_self(HARDWARE(.disabled = 1, .freq = 1, .sample_freq = 10000000)));
	opens("sampling member", open_member(SAMPLER(), open_self(HARDWARE(.disabled = 1))));
}

static void sizes(void)
{
	static const size_t tried[] = { 1, 2, 3, 4, 5, 6, 9, 129 };
	const int fd = open_self(SAMPLER());
	char name[32];

	for (size_t i = 0; i < COUNT_OF(tried); i++) {
		snprintf(name, sizeof(name), "%zu pages", tried[i]);
		maps(name, fd, tried[i] * PAGE, READ_WRITE, MAP_SHARED, 0);
	}
	maps("read-only", fd, 3 * PAGE, PROT_READ, MAP_SHARED, 0);
	maps("private", fd, 3 * PAGE, READ_WRITE, MAP_PRIVATE, 0);
	maps("inherited, any CPU", open_self(SAMPLER(.inherit = 1)), 3 * PAGE, READ_WRITE,
	     MAP_SHARED, 0);
	const struct ring ring = ring_on(fd, 4);

	number("data_offset", (long)ring.page->data_offset);
	number("data_size", (long)ring.page->data_size);
	number("data_head", (long)head_of(ring));
	maps("again, another size", fd, 3 * PAGE, READ_WRITE, MAP_SHARED, 0);
	maps("AUX area, undeclared", fd, PAGE, READ_WRITE, MAP_SHARED, 5 * PAGE);
	ring.page->aux_offset = 5 * PAGE;
	ring.page->aux_size = PAGE;
	maps("AUX area, declared", fd, PAGE, READ_WRITE, MAP_SHARED, 5 * PAGE);
	run(ring, 5);
	truth("data_head moves", head_of(ring) > 0);
	ring_close((struct ring){ dup(fd), ring.size, ring.page });
	number("data_head after munmap and mmap", (long)head_of(ring_on(fd, 2)));
}

static void write_to_data(void)
{
	volatile char *bytes = (char *)map_pages(open_self(SAMPLER()), 2);

	if (bytes)
		bytes[PAGE] = 1;
}

static void record_size(const char *name, const struct perf_event_attr *attr)
{
	const struct ring ring = ring_open(attr, 2);

	run(ring, 4);
	take(ring, PERF_RECORD_SAMPLE);
	number(name, record.header.size);
	ring_close(ring);
}

#define FIELD_SIZE_WITH(field, ...) \
	record_size(#field, \
		    SAMPLER(.exclude_kernel = 1, .sample_type = PERF_SAMPLE_##field, __VA_ARGS__))
#define FIELD_SIZE(field) FIELD_SIZE_WITH(field, .exclude_user = 0)

static void record_sizes(void)
{
	record_size("no field", SAMPLER());
	FIELD_SIZE(IP);
	FIELD_SIZE(TID);
	FIELD_SIZE(TIME);
	FIELD_SIZE(ADDR);
	FIELD_SIZE_WITH(READ, .read_format = TIMES | PERF_FORMAT_ID | FORMAT_LOST);
	FIELD_SIZE_WITH(CALLCHAIN, .exclude_callchain_kernel = 1, .exclude_callchain_user = 1);
	FIELD_SIZE(ID);
	FIELD_SIZE(CPU);
	FIELD_SIZE(PERIOD);
	FIELD_SIZE(STREAM_ID);
	FIELD_SIZE(RAW);
	FIELD_SIZE_WITH(REGS_USER, .sample_regs_user = 0x1c0);
	FIELD_SIZE_WITH(STACK_USER, .sample_stack_user = 64);
	FIELD_SIZE(WEIGHT);
	FIELD_SIZE(DATA_SRC);
	FIELD_SIZE(IDENTIFIER);
	FIELD_SIZE(TRANSACTION);
	FIELD_SIZE_WITH(REGS_INTR, .sample_regs_intr = 0x100);
	FIELD_SIZE(PHYS_ADDR);
	FIELD_SIZE(AUX);
	FIELD_SIZE(DATA_PAGE_SIZE);
	FIELD_SIZE(CODE_PAGE_SIZE);
	FIELD_SIZE(WEIGHT_STRUCT);
	truth("a write to the data raises SIGBUS", signal_from(write_to_data) == SIGBUS);
}

static void sample_fields(void)
{
	extern const char program_start[] __asm__("__executable_start"), etext[];
	enum { IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM, CPU, PERIOD, COUNT, CHAIN, CONTEXT };
	const uint64_t start = now_on(CLOCK_MONOTONIC);
	const struct ring ring = ring_open(
		SAMPLER(.exclude_kernel = 1, .use_clockid = 1, .clockid = CLOCK_MONOTONIC,
			.sample_type = IDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
				       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_PERIOD |
				       PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN),
		16);
	const uint64_t *word = record.word, id = id_of(ring.fd);

	run(ring, 40);
	truth("there is one", take(ring, PERF_RECORD_SAMPLE));
	number("misc", record.header.misc);
	truth("the three ids are the event's",
	      id && word[IDENTIFIER] == id && word[ID] == id && word[STREAM] == id);
	truth("pid and tid", record.half[2 * TID] == (uint32_t)getpid() &&
				     record.half[2 * TID + 1] == (uint32_t)gettid());
	truth("time is on the chosen clock",
	      word[TIME] > start && word[TIME] < now_on(CLOCK_MONOTONIC));
	number("addr", (long)word[ADDR]);
	number("cpu", (long)word[CPU]);
	number("period", (long)word[PERIOD]);
	truth("call chain starts with the user mark and the ip",
	      word[CHAIN] >= 2 && word[CONTEXT] == PERF_CONTEXT_USER &&
		      word[CONTEXT + 1] == word[IP]);
	uint64_t time = word[TIME], count = word[COUNT];
	int samples = 1, growing = 1, in_program = 1;

	for (; take(ring, PERF_RECORD_SAMPLE); samples++) {
		growing += word[TIME] > time && word[COUNT] > count;
		in_program += word[IP] >= (uintptr_t)program_start && word[IP] < (uintptr_t)etext;
		time = word[TIME];
		count = word[COUNT];
	}
	truth("one for each period", near(samples, 40));
	truth("times and counts grow", samples > 1 && growing == samples);
	truth("most ips are in the program", samples > 1 && in_program > samples / 2);
	spin(4);
	truth("none while disabled", !take(ring, ANY_TYPE));
	ioctl(ring.fd, PERF_EVENT_IOC_ENABLE, 0);
	usleep(20000);
	truth("none while asleep", take_all(ring, PERF_RECORD_SAMPLE) < 3);
}

static void sources(void)
{
	enum { PAGES = 8 };
	struct ring ring =
		ring_open(SOFTWARE(CPU_CLOCK, .disabled = 1, .freq = 1, .sample_freq = 500,
				   .sample_type = PERF_SAMPLE_PERIOD),
			  2);

	run(ring, 40);
	take(ring, PERF_RECORD_SAMPLE);
	number("period of cpu-clock at 500 Hz", (long)record.word[0]);
	truth("its rate", near(1 + take_all(ring, PERF_RECORD_SAMPLE), 20));

	ring = ring_open(SAMPLER(.sample_type = PERF_SAMPLE_READ,
				 .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID),
			 2);
	const int member = open_member(HARDWARE(), ring.fd);

	run(ring, 4);
	take(ring, PERF_RECORD_SAMPLE);
	number("members in a leader's sample", (long)record.word[0]);
	truth("with the member's count and id", record.word[3] && record.word[4] == id_of(member));

	char *pages = mmap(NULL, PAGES * PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int faults = 0;

	ring = ring_open(SOFTWARE(PAGE_FAULTS, .sample_period = 1, .sample_type = PERF_SAMPLE_ADDR),
			 2);
	for (size_t i = 0; i < PAGES; i++)
		pages[i * PAGE] = 1;
	while (take(ring, PERF_RECORD_SAMPLE))
		faults += record.word[0] - (uintptr_t)pages < PAGES * PAGE;
	number("page faults with their addresses", faults);

	ring = ring_open(TASK_CLOCK(.disabled = 1, .sample_type = PERF_SAMPLE_IP), 2);
	run(ring, 4);
	number("records of an event with no period", take_all(ring, ANY_TYPE));
}

/* Maps a page of this program's file, and returns its address. */
static uint64_t map_self(int protection)
{
	const int fd = open("/proc/self/exe", O_RDONLY);
	void *page = mmap(NULL, PAGE, protection, MAP_PRIVATE, fd, PAGE);

	close(fd);
	return (uintptr_t)page;
}

static void mappings(void)
{
	const struct ring first = ring_open(TRACKER(.mmap = 1), 2);
	const struct ring second = ring_open(TRACKER(.mmap = 1, .mmap2 = 1, .mmap_data = 1), 2);
	char path[256] = "";

	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		return;
	take_all(second, ANY_TYPE);
	number("records of earlier mappings", take_all(first, ANY_TYPE));
	const uint64_t address = map_self(PROT_READ | PROT_EXEC);

	truth("MMAP for code", take(first, PERF_RECORD_MMAP));
	number("MMAP misc", record.header.misc);
	truth("MMAP pid", record.half[0] == (uint32_t)getpid());
	truth("MMAP address, length and offset",
	      record.word[1] == address && record.word[2] == PAGE && record.word[3] == PAGE);
	truth("MMAP file name", strcmp(record.text + 32, path) == 0);
	truth("MMAP name is padded to 8", record.header.size == 40 + (strlen(path) + 8) / 8 * 8);
	truth("MMAP2 for code", take(second, PERF_RECORD_MMAP2));
	number("MMAP2 protection", record.half[14]);
	number("MMAP2 flags", record.half[15]);
	truth("MMAP2 file name", strcmp(record.text + 64, path) == 0);
	map_self(PROT_READ);
	truth("a record for data", take(first, ANY_TYPE));
	truth("a record for data with mmap_data", take(second, PERF_RECORD_MMAP2));
	number("its misc", record.header.misc);
	if (mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
	    MAP_FAILED)
		return;
	take(first, PERF_RECORD_MMAP);
	say("name of anonymous code", record.text[32] ? record.text + 32 : "none");
}

static void names(void)
{
	const struct ring plain = ring_open(TRACKER(.comm = 1), 1);
	const struct ring tagged =
		ring_open(TRACKER(.comm = 1, .sample_id_all = 1, .sample_type = IDS), 1);
	const struct ring off = ring_open(TRACKER(.comm = 1, .disabled = 1), 1);
	const struct ring other = ring_open(TRACKER(.task = 1), 1);

	prctl(PR_SET_NAME, "renamed");
	truth("COMM for a new name", take(plain, PERF_RECORD_COMM));
	number("size", record.header.size);
	number("misc", record.header.misc);
	say("name", record.text[8] ? record.text + 8 : "none");
	take(tagged, PERF_RECORD_COMM);
	number("size with sample_id_all", record.header.size);
	truth("sample_id starts with the pid", record.half[4] == (uint32_t)getpid());
	truth("and ends with the identifier", record.word[5] && record.word[5] == id_of(tagged.fd));
	truth("a disabled event gets it", take(off, ANY_TYPE));
	truth("an event without comm gets it", take(other, ANY_TYPE));
}

/* Runs this program again in a child, to work for a while. */
static pid_t run_child(void)
{
	const pid_t child = fork_or_stop();

	if (!child) {
		execl("/proc/self/exe", "worker", "work", NULL);
		_exit(1);
	}
	waitpid(child, NULL, 0);
	return child;
}

/* Lists the types of the records in order, with each run of one type shown once. */
static void say_types(const char *name, struct ring ring)
{
	static const char *const types[] = { "?",    "MMAP",	 "LOST",       "COMM",
					     "EXIT", "THROTTLE", "UNTHROTTLE", "FORK",
					     "READ", "SAMPLE",	 "MMAP2" };
	char text[256] = "";
	size_t used = 0;

	for (uint32_t last = 0; used < 200 && take(ring, ANY_TYPE); last = record.header.type)
		if (record.header.type != last)
			used += (size_t)sprintf(
				text + used, " %s",
				types[record.header.type < COUNT_OF(types) ? record.header.type
									   : 0]);
	say(name, used ? text + 1 : "none");
}

static struct ring ring_inherited(const struct perf_event_attr *attr)
{
	return ring_on(event_open(attr, 0, 0, -1, 0), 4);
}

static void children(void)
{
	const struct ring own = ring_open(TRACKER(.task = 1), 1);
	const struct ring tasks = ring_inherited(TRACKER(.inherit = 1, .task = 1, .comm = 1));
	const struct ring implied = ring_inherited(TRACKER(.inherit = 1, .comm = 1));
	const struct ring whole =
		ring_inherited(SAMPLER(.inherit = 1, .enable_on_exec = 1, .task = 1, .comm = 1,
				       .mmap = 1, .mmap2 = 1, .exclude_kernel = 1));
	const struct ring ids = ring_inherited(
		SAMPLER(.inherit = 1, .enable_on_exec = 1,
			.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
	const uint32_t child = (uint32_t)run_child(), self = (uint32_t)getpid();

	say_types("task, not inherited", own);
	say_types("comm alone", implied);
	say_types("as a profiler asks", whole);
	take(tasks, PERF_RECORD_FORK);
	number("FORK size", record.header.size);
	truth("FORK pid, ppid, tid, ptid", record.half[0] == child && record.half[1] == self &&
						   record.half[2] == child &&
						   record.half[3] == self);
	take(tasks, PERF_RECORD_COMM);
	number("COMM misc at an exec", record.header.misc);
	take(tasks, PERF_RECORD_EXIT);
	number("EXIT size", record.header.size);
	truth("EXIT pid and ppid", record.half[0] == child && record.half[1] == self);
	take(ids, PERF_RECORD_SAMPLE);
	truth("a child's sample has its pid", record.half[0] == child);
	truth("and the parent event's id", record.word[1] && record.word[1] == id_of(ids.fd));
	truth("and a stream id of its own", record.word[2] && record.word[2] != id_of(ids.fd));
}

static void switches(void)
{
	const struct ring ring = ring_open(TRACKER(.context_switch = 1), 2);

	usleep(5000);
	truth("SWITCH for a sleep", take(ring, PERF_RECORD_SWITCH));
	number("size", record.header.size);
	truth("the first is out", record.header.misc & PERF_RECORD_MISC_SWITCH_OUT);
	truth("the next is in", take(ring, PERF_RECORD_SWITCH) && !record.header.misc);
}

/* Each sample takes 512 bytes, so that a page fills quickly. */
#define BULKY(...) \
	SAMPLER(.exclude_kernel = 1, .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_STACK_USER, \
		.sample_stack_user = 480, __VA_ARGS__)

static void overflow(void)
{
	const struct ring ring = ring_open(BULKY(.read_format = FORMAT_LOST), 1);
	uint64_t words[2] = { 0 };

	run(ring, 30);
	number("data_head of a full page", (long)head_of(ring));
	number("read", read(ring.fd, words, sizeof(words)));
	truth("FORMAT_LOST counts the rest", near((long)words[1] + 7, 30));
	say_types("a full page holds", ring);
	run(ring, 4);
	take(ring, ANY_TYPE);
	truth("LOST comes first once there is room", record.header.type == PERF_RECORD_LOST);
	number("LOST size", record.header.size);
	truth("LOST id", record.word[0] && record.word[0] == id_of(ring.fd));
	truth("LOST agrees with FORMAT_LOST", words[1] && record.word[1] == words[1]);
	truth("a record wraps around the end",
	      take(ring, PERF_RECORD_SAMPLE) && record.header.size == 512 && record.word[1] == 480);
	truth("data_head does not wrap", head_of(ring) > PAGE);
}

static struct ring ring_read_only(const struct perf_event_attr *attr)
{
	const int fd = open_self(attr);
	void *page = mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, fd, 0);

	return page == MAP_FAILED ? ring_on(-1, 1) : (struct ring){ fd, PAGE, page };
}

static void overwriting(void)
{
	const struct ring forward = ring_read_only(BULKY(.read_format = FORMAT_LOST));
	const struct ring backward = ring_read_only(BULKY(.write_backward = 1));
	uint64_t words[2] = { 0 };

	run(forward, 30);
	truth("a read-only ring overwrites", head_of(forward) > 2 * PAGE);
	truth("and loses nothing", read(forward.fd, words, sizeof(words)) > 0 && !words[1]);
	run(backward, 30);
	const uint64_t head = head_of(backward);

	truth("write_backward: data_head falls below zero", (int64_t)head < -2 * (int64_t)PAGE);
	truth("a record starts at data_head",
	      head && load(backward, head) && record.header.type == PERF_RECORD_SAMPLE);
	const uint64_t newest = record.word[0];

	truth("an older one follows", head && load(backward, head + record.header.size) &&
					      record.word[0] && record.word[0] < newest);
	outcome("SET_OUTPUT across directions",
		ioctl(open_self(BULKY()), PERF_EVENT_IOC_SET_OUTPUT, backward.fd));
}

static void wakeups(void)
{
	const struct ring each = ring_open(SAMPLER(.wakeup_events = 1), 1);
	const struct ring rare = ring_open(SAMPLER(.wakeup_events = 20), 1);
	const struct ring half = ring_open(BULKY(), 4);
	const struct ring marked = ring_open(BULKY(.watermark = 1, .wakeup_watermark = 1000), 4);
	const struct ring named = ring_open(TRACKER(.comm = 1, .wakeup_events = 1), 1);
	const int set = epoll_create1(0);
	struct epoll_event item = { .events = EPOLLIN };

	polls("unmapped", open_self(SAMPLER()), 0);
	polls("empty", each.fd, 0);
	run(each, 4);
	polls("wakeup_events 1", each.fd, 0);
	polls("again, with the records unread", each.fd, 0);
	outcome("epoll accepts it", epoll_ctl(set, EPOLL_CTL_ADD, each.fd, &item));
	run(each, 4);
	number("epoll", epoll_wait(set, &item, 1, 0));
	run(rare, 8);
	polls("wakeup_events 20, too few", rare.fd, 0);
	run(rare, 20);
	polls("wakeup_events 20, enough", rare.fd, 0);
	run(half, 8);
	polls("default, a quarter full", half.fd, 0);
	run(half, 16);
	polls("default, over half full", half.fd, 0);
	run(marked, 6);
	polls("over a watermark", marked.fd, 0);
	prctl(PR_SET_NAME, "renamed");
	polls("wakeup_events and a COMM record", named.fd, 0);
}

static void blocking(void)
{
	int gate[2];
	char go;

	if (pipe(gate))
		return;
	const pid_t child = fork_or_stop();

	if (!child) {
		close(gate[1]);
		if (read(gate[0], &go, 1) == 1)
			spin(10);
		_exit(read(gate[0], &go, 1) != 0);
	}
	const struct ring ring = ring_on(
		event_open(TASK_CLOCK(.sample_period = MS, .wakeup_events = 1), child, -1, -1, 0),
		1);

	if (write(gate[1], "", 1) == 1)
		polls("woken by another task's sample", ring.fd, 5000);
	close(gate[1]);
	waitpid(child, NULL, 0);
	polls("after that task's exit", ring.fd, 5000);
	truth("its records stay", take(ring, PERF_RECORD_SAMPLE));
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	(void)context;
	signal_code = info->si_code;
	if (signal == SIGTRAP)
		return;
	signal_fd = info->si_fd;
	signals_in += info->si_code == POLL_IN;
	signals_hup += info->si_code == POLL_HUP;
}

/* With `signal` 0, the default one comes, and says nothing about its cause. */
static void ask_for_signals(int fd, int signal)
{
	signals_in = signals_hup = signal_fd = signal_code = 0;
	sigaction(signal ? signal : SIGIO,
		  &(struct sigaction){ .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO }, NULL);
	fcntl(fd, F_SETFL, O_ASYNC);
	fcntl(fd, F_SETSIG, signal);
	fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){ F_OWNER_TID, gettid() });
}

static void signalling(void)
{
	struct ring ring = ring_open(SAMPLER(.wakeup_events = 1000), 1);

	ask_for_signals(ring.fd, 0);
	run(ring, 4);
	truth("SIGIO comes from the kernel", signal_code == SI_KERNEL);
	take_all(ring, ANY_TYPE);
	ask_for_signals(ring.fd, SIGRTMIN);
	run(ring, 20);
	truth("POLL_IN for each sample, whatever wakeup_events",
	      signals_in && signals_in == take_all(ring, PERF_RECORD_SAMPLE));
	truth("si_fd is the event", signal_fd == ring.fd);
	ring_close(ring);

	ring.fd = open_self(SAMPLER());
	ask_for_signals(ring.fd, SIGRTMIN);
	run(ring, 20);
	truth("signals need no ring", near(signals_in, 20));
	close(ring.fd);

	ring.fd = open_self(SAMPLER(.sigtrap = 1, .remove_on_exec = 1, .exclude_kernel = 1));
	ask_for_signals(-1, SIGTRAP);
	run(ring, 4);
	truth("sigtrap gives TRAP_PERF", signal_code == SI_TRAP_PERF);
}

static void refreshing(void)
{
	const struct ring ring = ring_open(SAMPLER(.read_format = TIMES), 1);

	ask_for_signals(ring.fd, SIGRTMIN);
	outcome("REFRESH 3", ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, 3));
	spin(10);
	number("samples", take_all(ring, PERF_RECORD_SAMPLE));
	number("POLL_IN signals", signals_in);
	number("POLL_HUP signals", signals_hup);
	truth("then it is disabled", reading_of(ring.fd).count && !advances(ring.fd));
	ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, 1);
	spin(10);
	number("samples after REFRESH 1", take_all(ring, PERF_RECORD_SAMPLE));
	outcome("REFRESH 0", ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, 0));
	spin(20);
	truth("it sets no limit", near(take_all(ring, PERF_RECORD_SAMPLE), 20));
	outcome("REFRESH when inherited",
		ioctl(open_self(SAMPLER(.inherit = 1)), PERF_EVENT_IOC_REFRESH, 1));
}

static int set_period(int fd, uint64_t period)
{
	return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
}

static void periods(void)
{
	const struct ring ring = ring_open(SAMPLER(), 1);
	const int by_frequency = open_self(HARDWARE(.disabled = 1, .freq = 1, .sample_freq = 100));

	outcome("0", set_period(ring.fd, 0));
	outcome("2^63", set_period(ring.fd, UINT64_C(1) << 63));
	outcome("4 ms", set_period(ring.fd, 4 * MS));
	run(ring, 40);
	truth("the rate follows", near(take_all(ring, PERF_RECORD_SAMPLE), 10));
	outcome("1000 Hz", set_period(by_frequency, 1000));
	outcome("10 MHz", set_period(by_frequency, 10000000));
}

static void redirection(void)
{
	const struct ring ring = ring_open(SAMPLER(.sample_type = PERF_SAMPLE_IDENTIFIER), 1);
	const struct ring guest = { .fd = open_self(SAMPLER(.sample_type = PERF_SAMPLE_IDENTIFIER,
							    .wakeup_events = 1)) };

	outcome("SET_OUTPUT", ioctl(guest.fd, PERF_EVENT_IOC_SET_OUTPUT, ring.fd));
	run(guest, 4);
	truth("samples arrive with their own id",
	      take(ring, PERF_RECORD_SAMPLE) && record.word[0] == id_of(guest.fd));
	polls("poll of the ring's owner", ring.fd, 0);
	take_all(ring, ANY_TYPE);
	outcome("SET_OUTPUT to none", ioctl(guest.fd, PERF_EVENT_IOC_SET_OUTPUT, -1L));
	run(guest, 4);
	truth("they stop", !take(ring, ANY_TYPE));
	outcome("SET_OUTPUT when mapped",
		ioctl(ring_open(SAMPLER(), 1).fd, PERF_EVENT_IOC_SET_OUTPUT, ring.fd));
	outcome("SET_OUTPUT from another task", ioctl(event_open(SAMPLER(), getppid(), -1, -1, 0),
						      PERF_EVENT_IOC_SET_OUTPUT, ring.fd));
	outcome("SET_OUTPUT from another task on the same CPU",
		ioctl(event_open(SAMPLER(), getppid(), 0, -1, 0), PERF_EVENT_IOC_SET_OUTPUT,
		      ring_inherited(SAMPLER()).fd));
	outcome("SET_OUTPUT from another clock",
		ioctl(open_self(SAMPLER(.use_clockid = 1, .clockid = CLOCK_MONOTONIC)),
		      PERF_EVENT_IOC_SET_OUTPUT, ring.fd));
	outcome("PAUSE_OUTPUT", ioctl(ring.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	run(ring, 4);
	say_types("while paused", ring);
	outcome("resume", ioctl(ring.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	run(ring, 4);
	say_types("after resuming", ring);
	outcome("PAUSE_OUTPUT with no data pages",
		ioctl(ring_open(SAMPLER(), 0).fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
}

static void read_counter(uint32_t counter)
{
#ifdef __x86_64__
	uint32_t low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
#else
	(void)counter;
	raise(SIGSEGV); /* as where the instruction is not allowed */
#endif
}

static void rdpmc_when_mapped(void)
{
	const struct ring ring = ring_open(HARDWARE(), 0);

	read_counter(ring.page->index ? ring.page->index - 1 : 0);
}

static void rdpmc_when_unmapped(void)
{
	ring_close(ring_open(HARDWARE(), 0));
	read_counter(0);
}

static void user_reading(void)
{
	const struct ring general = ring_open(HARDWARE(), 0), next = ring_open(HARDWARE(), 0);
	const struct ring fixed =
		ring_open(ATTR(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), 0);
	const struct ring software = ring_open(TASK_CLOCK(), 0);

	truth("cap_user_rdpmc", general.page->cap_user_rdpmc);
	number("pmc_width", general.page->pmc_width);
	number("index of the first branch counter", general.page->index);
	number("index of the second", next.page->index);
	number("index of instructions", fixed.page->index);
	truth("cap_user_time", general.page->cap_user_time);
	truth("cap_user_time_zero", general.page->cap_user_time_zero);
	truth("time_mult is set", general.page->time_mult);
	truth("software: cap_user_rdpmc", software.page->cap_user_rdpmc);
	number("software: index", software.page->index);
	number("software: pmc_width", software.page->pmc_width);
	ioctl(general.fd, PERF_EVENT_IOC_DISABLE, 0);
	number("index when disabled", general.page->index);
	truth("cap_user_rdpmc when disabled", general.page->cap_user_rdpmc);
}

/* An emulator with no rdpmc raises SIGILL, but only once the kernel has allowed the instruction. */
static void instruction(void)
{
	truth("allowed while an event is mapped", signal_from(rdpmc_when_mapped) != SIGSEGV);
	truth("allowed after munmap", signal_from(rdpmc_when_unmapped) != SIGSEGV);
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "work") == 0) {
		spin(10);
		return 0;
	}
	section("open", opening);
	section("ring", sizes);
	section("sample size", record_sizes);
	section("sample", sample_fields);
	section("source", sources);
	section("mmap record", mappings);
	section("comm record", names);
	section("child", children);
	section("switch record", switches);
	section("full", overflow);
	section("overwrite", overwriting);
	section("wakeup", wakeups);
	section("block", blocking);
	section("signal", signalling);
	section("refresh", refreshing);
	section("period", periods);
	section("output", redirection);
	section("user page", user_reading);
	section("rdpmc", instruction);
	return 0;
}
