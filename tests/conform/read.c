/* What a counting event's descriptor does: read, ioctl, prctl, poll, dup, close and mmap. */
#include "tests/conform/conform.h"

#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define GROUP (PERF_FORMAT_GROUP | TIMES)
#define COUNTER(...) HARDWARE(.read_format = TIMES, __VA_ARGS__)

enum { READ_WRITE = PROT_READ | PROT_WRITE, MORE_THAN_FIT = 16 };

static uint64_t words[64];
static const volatile struct perf_event_mmap_page *mapped_page;

static long read_words(int fd, size_t bytes)
{
	memset(words, 0, sizeof(words));
	return read(fd, words, bytes);
}

static void formats(void)
{
	static const unsigned int tried[] = { 0, 1, 2, 3, 4, 7, 16, 23, 8, 11, 12, 15, 24, 31 };
	char name[48];

	for (size_t i = 0; i < COUNT_OF(tried); i++) {
		const int leader = open_self(HARDWARE(.read_format = tried[i]));
		const int member = open_member(TASK_CLOCK(), leader);
		const long size = read_words(leader, sizeof(words));

		snprintf(name, sizeof(name), "%#x of two events", tried[i]);
		number(name, size);
		snprintf(name, sizeof(name), "%#x one byte short", tried[i]);
		number(name, read_words(leader, (size_t)size - 1));
		close(member);
		close(leader);
	}
}

static void layout(void)
{
	const int leader = open_self(HARDWARE(.read_format = GROUP | PERF_FORMAT_ID | FORMAT_LOST));
	const int second = open_member(HARDWARE(.read_format = GROUP, .disabled = 1), leader);
	const int third = open_member(TASK_CLOCK(.read_format = TIMES | PERF_FORMAT_ID), leader);

	spin(2);
	read_words(leader, sizeof(words));
	number("members", (long)words[0]);
	truth("ran all the time", words[1] && words[1] == words[2]);
	truth("ids in order of opening",
	      words[4] == id_of(leader) && words[7] == id_of(second) && words[10] == id_of(third));
	truth("ids grow", words[4] < words[7] && words[7] < words[10]);
	truth("disabled member is zero", !words[6]);
	truth("enabled members count", words[3] && words[9]);
	truth("nothing lost", !words[5] && !words[8] && !words[11]);
	number("member reads the group in its own format", read_words(second, sizeof(words)));
	truth("with the leader's times", words[1] > 0);
	number("member reads itself", read_words(third, sizeof(words)));
	truth("with its own id", words[3] == id_of(third));
}

static void calls(void)
{
	const int fd = open_self(COUNTER());
	struct iovec two[] = { { words, 24 }, { words + 3, 24 } };
	struct iovec split[] = { { words, 8 }, { words + 1, 16 } };
	struct iovec roomy[] = { { words, 32 }, { words + 4, 32 } };
	void *volatile nowhere = NULL;
	char path[32], target[64] = "";
	struct stat status;
	int pending;

	number("read of no bytes", read(fd, words, 0));
	number("read into nothing", read(fd, nowhere, 24));
	number("short read into nothing", read(fd, nowhere, 8));
	number("unaligned read", read(fd, (char *)words + 1, 24));
	number("readv of two whole buffers", readv(fd, two, 2));
	number("readv of a split buffer", readv(fd, split, 2));
	number("readv of roomy buffers", readv(fd, roomy, 2));
	number("readv of no buffers", readv(fd, two, 0));
	number("pread", pread(fd, words, 24, 0));
	number("preadv", preadv(fd, two, 2, 0));
	number("preadv2 at the current position", preadv2(fd, two, 2, -1, 0));
	number("write", write(fd, words, 8));
	number("pwrite", pwrite(fd, words, 8, 0));
	outcome("lseek", lseek(fd, 0, SEEK_SET));
	outcome("ftruncate", ftruncate(fd, 0));
	outcome("fsync", fsync(fd));
	outcome("FIONREAD", ioctl(fd, FIONREAD, &pending));
	outcome("FIONBIO", ioctl(fd, FIONBIO, &(int){ 1 }));
	number("read without blocking", read_words(fd, 24));
	outcome("FIOASYNC", ioctl(fd, FIOASYNC, &(int){ 1 }));
	truth("O_ASYNC stays set", fcntl(fd, F_GETFL) & O_ASYNC);
	truth("opened for reading and writing", (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR);
	outcome("fstat", fstat(fd, &status));
	number("st_size", status.st_size);
	truth("is a regular file", S_ISREG(status.st_mode));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	truth("link in /proc is anon_inode:[perf_event]",
	      readlink(path, target, sizeof(target) - 1) > 0 &&
		      strcmp(target, "anon_inode:[perf_event]") == 0);
	opens("opening that link", open(path, O_RDONLY));
}

static void switching(void)
{
	const int fd = open_self(COUNTER(.disabled = 1));

	spin(2);
	struct reading before = reading_of(fd), after;

	truth("all zero until enabled", !before.count && !before.enabled && !before.running);
	outcome("disable when disabled", ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	outcome("enable", ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	outcome("enable when enabled", ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	truth("counts when enabled", advances(fd));
	outcome("disable with unknown flags", ioctl(fd, PERF_EVENT_IOC_DISABLE, 0xfe));
	before = reading_of(fd);
	spin(2);
	after = reading_of(fd);
	truth("stands still when disabled", memcmp(&before, &after, sizeof(after)) == 0);
	outcome("reset", ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	after = reading_of(fd);
	truth("reset clears the count", !after.count);
	truth("reset keeps the times", after.enabled == before.enabled);
	truth("reset does not enable", !advances(fd));
}

static void group_switching(void)
{
	const int leader = open_self(COUNTER(.disabled = 1));
	const int on = open_member(COUNTER(), leader);
	const int off = open_member(COUNTER(.disabled = 1), leader);

	truth("member waits for its leader", !advances(on));
	truth("and gains no time", !reading_of(on).enabled);
	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	truth("member follows its leader", advances(on));
	truth("disabled member does not", !advances(off));
	ioctl(on, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
	truth("a member enables the whole group", advances(off));
	ioctl(on, PERF_EVENT_IOC_DISABLE, 0);
	truth("a member stops alone", !advances(on) && advances(off) && advances(leader));
	ioctl(off, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP);
	truth("a member disables the whole group", !advances(leader));
	ioctl(leader, PERF_EVENT_IOC_RESET, 0);
	truth("the leader resets alone", !reading_of(leader).count && reading_of(on).count);
	ioctl(off, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	truth("a member resets the whole group", !reading_of(on).count);
	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	truth("members stay off after a group disable", !advances(on));
}

static void requests(void)
{
	const int fd = open_self(COUNTER()), other = open_self(COUNTER());
	const int elsewhere = event_open(COUNTER(), 0, 0, -1, 0);

	outcome("ID into nothing", ioctl(fd, PERF_EVENT_IOC_ID, NULL));
	outcome("REFRESH", ioctl(fd, PERF_EVENT_IOC_REFRESH, 1));
	outcome("PERIOD", ioctl(fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){ 1000 }));
	outcome("PERIOD from nothing", ioctl(fd, PERF_EVENT_IOC_PERIOD, NULL));
	outcome("SET_FILTER", ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "a == 1"));
	outcome("SET_FILTER from nothing", ioctl(fd, PERF_EVENT_IOC_SET_FILTER, NULL));
	outcome("MODIFY_ATTRIBUTES", ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, COUNTER()));
	outcome("MODIFY_ATTRIBUTES to another type",
		ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, TASK_CLOCK()));
	outcome("MODIFY_ATTRIBUTES from nothing",
		ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, NULL));
	outcome("unknown request", ioctl(fd, _IO('$', 99), 0));
	truth("is a terminal", isatty(fd));
	outcome("SET_OUTPUT to none", ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, -1L));
	outcome("SET_OUTPUT to a 32-bit -1", ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, 0xffffffffL));
	outcome("SET_OUTPUT to itself", ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, fd));
	outcome("SET_OUTPUT to a closed descriptor",
		ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, NO_SUCH_FD));
	outcome("SET_OUTPUT to a plain file",
		ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, open("/dev/null", O_RDONLY)));
	outcome("SET_OUTPUT to an unmapped event", ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, other));
	outcome("PAUSE_OUTPUT when unmapped", ioctl(other, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	map_pages(other, 2);
	outcome("PAUSE_OUTPUT when mapped", ioctl(other, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	outcome("SET_OUTPUT to a mapped event", ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, other));
	outcome("SET_OUTPUT from another CPU", ioctl(elsewhere, PERF_EVENT_IOC_SET_OUTPUT, other));
	outcome("SET_OUTPUT to none when mapped", ioctl(other, PERF_EVENT_IOC_SET_OUTPUT, -1L));
}

static void process_control(void)
{
	outcome("with no events", prctl(PR_TASK_PERF_EVENTS_ENABLE));
	const int fd = open_self(COUNTER(.disabled = 1));
	const int member = open_member(COUNTER(.disabled = 1), fd);
	const int whole_cpu = event_open(COUNTER(.disabled = 1), -1, 0, -1, 0);

	outcome("enable", prctl(PR_TASK_PERF_EVENTS_ENABLE));
	truth("enables a leader", advances(fd));
	truth("enables a member", advances(member));
	truth("enables a whole CPU's event", advances(whole_cpu));
	outcome("disable", prctl(PR_TASK_PERF_EVENTS_DISABLE));
	truth("disables them all", !advances(fd) && !advances(whole_cpu));
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	truth("disabled the member itself", !advances(member));
}

static void polling(void)
{
	const int fd = open_self(COUNTER()), set = epoll_create1(0);
	struct epoll_event item = { .events = EPOLLIN };

	polls("unmapped", fd, 0);
	outcome("epoll accepts it", epoll_ctl(set, EPOLL_CTL_ADD, fd, &item));
	number("epoll when unmapped", epoll_wait(set, &item, 1, 0));
	map_pages(fd, 1);
	polls("mapped", fd, 0);
	number("epoll when mapped", epoll_wait(set, &item, 1, 0));
}

static void copies(void)
{
	const int lowest = dup(STDOUT_FILENO);

	close(lowest);
	const int fd = open_self(COUNTER()), copy = dup(fd);

	truth("an event gets the lowest free descriptor", fd == lowest);
	truth("dup gives the same event", id_of(copy) == id_of(fd));
	truth("F_DUPFD gives the same event", id_of(fcntl(fd, F_DUPFD, 600)) == id_of(fd));
	number("read after dup2 to 100", read_words(dup2(fd, 100), 24));
	number("read after dup2 to 700", read_words(dup2(fd, 700), 24));
	fcntl(fd, F_SETFL, O_NONBLOCK);
	truth("a copy shares the status flags", fcntl(copy, F_GETFL) & O_NONBLOCK);
	close(fd);
	truth("a copy outlives the original", advances(copy));
	number("read after close", read_words(fd, 24));
}

static void closing(void)
{
	int leader = open_self(HARDWARE(.read_format = GROUP));
	const int second = open_member(HARDWARE(.read_format = GROUP), leader);
	const int third = open_member(COUNTER(), leader), fourth = open_member(COUNTER(), leader);

	close(fourth);
	number("group after a member's close", read_words(leader, sizeof(words)));
	close(leader);
	number("member after the leader's close", read_words(second, sizeof(words)));
	truth("it goes on counting", advances(third));
	opens("it can lead", open_member(HARDWARE(), second));
	close(second);
	close(third);

	leader = open_self(COUNTER(.disabled = 1));
	const int waiting = open_member(COUNTER(), leader);

	close(leader);
	usleep(2000);
	truth("member of a disabled leader starts once that is closed", advances(waiting));

	leader = open_self(HARDWARE(.read_format = GROUP));
	const int mapped = open_member(HARDWARE(), leader);
	void *page = map_pages(mapped, 1);

	close(mapped);
	number("group whose closed member is still mapped", read_words(leader, sizeof(words)));
	munmap(page, PAGE);
	number("and after munmap", read_words(leader, sizeof(words)));
}

static void software_leader(void)
{
	const int off = open_self(TASK_CLOCK(.read_format = TIMES, .disabled = 1));
	const int on = open_self(TASK_CLOCK(.read_format = TIMES));

	ioctl(off, PERF_EVENT_IOC_ENABLE, 0);
	spin(2);
	open_member(HARDWARE(), off);
	truth("a hardware member disables a leader that opened disabled", !advances(off));
	truth("whose count stays", reading_of(off).count > 0);
	ioctl(on, PERF_EVENT_IOC_DISABLE, 0);
	const int first = open_member(HARDWARE(), on);

	truth("and enables one that opened enabled", advances(on));
	ioctl(on, PERF_EVENT_IOC_DISABLE, 0);
	close(first);
	open_member(HARDWARE(), on);
	truth("a second hardware member does not", !advances(on));
}

static void errors(void)
{
	const int leader = open_self(COUNTER(.pinned = 1, .disabled = 1));
	const int member = open_member(TASK_CLOCK(.read_format = GROUP), leader);
	int rivals[MORE_THAN_FIT], fitting = 0;

	for (int i = 0; i < MORE_THAN_FIT; i++) {
		rivals[i] = event_open(COUNTER(.pinned = 1), -1, 0, -1, 0);
		fitting += read_words(rivals[i], 24) > 0;
	}
	number("pinned events that fit", fitting);
	const int flexible = open_self(COUNTER()), software = open_self(TASK_CLOCK(.pinned = 1));

	spin(10);
	const struct reading starved = reading_of(flexible);

	truth("flexible event is enabled and never runs", starved.enabled && !starved.running);
	number("pinned software event", read_words(software, 24));
	outcome("enable with no room", ioctl(leader, PERF_EVENT_IOC_ENABLE, 0));
	number("read in the error state", read_words(leader, 24));
	number("short read in the error state", read_words(leader, 1));
	number("its member's read", read_words(member, sizeof(words)));
	polls("poll in the error state", leader, 0);
	opens("it takes a new member", open_member(TASK_CLOCK(), leader));
	for (int i = 0; i < MORE_THAN_FIT; i++)
		close(rivals[i]);
	spin(10);
	number("read once there is room", read_words(leader, 24));
	ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
	number("read after disable", read_words(leader, 24));
	ioctl(leader, PERF_EVENT_IOC_RESET, 0);
	number("read after reset", read_words(leader, 24));
	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	number("read after enable", read_words(leader, 24));
	truth("counts again", advances(leader));
}

static void touch_page(void)
{
	(void)mapped_page->version;
}

static void mapping(void)
{
	const int fd = open_self(COUNTER());

	maps("one page", fd, PAGE, READ_WRITE, MAP_SHARED, 0);
	maps("one byte", fd, 1, PROT_READ, MAP_SHARED, 0);
	maps("no bytes", fd, 0, PROT_READ, MAP_SHARED, 0);
	maps("private", fd, PAGE, PROT_READ, MAP_PRIVATE, 0);
	maps("two pages", fd, 2 * PAGE, READ_WRITE, MAP_SHARED, 0);
	maps("four pages", fd, 4 * PAGE, READ_WRITE, MAP_SHARED, 0);
	maps("at an offset", fd, PAGE, READ_WRITE, MAP_SHARED, PAGE);
	maps("inherited, any CPU", open_self(COUNTER(.inherit = 1)), PAGE, PROT_READ, MAP_SHARED,
	     0);
	maps("inherited, one CPU", event_open(COUNTER(.inherit = 1), 0, 0, -1, 0), PAGE, PROT_READ,
	     MAP_SHARED, 0);
	struct perf_event_mmap_page *page = map_pages(fd, 3);

	if (!page)
		return;
	maps("again, same size", fd, 3 * PAGE, READ_WRITE, MAP_SHARED, 0);
	maps("again, another size", fd, PAGE, READ_WRITE, MAP_SHARED, 0);
	number("version", page->version);
	number("size", page->size);
	number("data_offset", (long)page->data_offset);
	number("data_size", (long)page->data_size);
	number("data_head", (long)page->data_head);
	truth("cap_bit0", page->cap_bit0);
	truth("cap_bit0_is_deprecated", page->cap_bit0_is_deprecated);
	spin(2);
	const uint32_t lock = page->lock;

	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	const struct reading reading = reading_of(fd);

	truth("lock is even", page->lock % 2 == 0);
	truth("lock changes with an update", page->lock != lock);
	number("index when disabled", page->index);
	truth("offset is the count when disabled", (uint64_t)page->offset == reading.count);
	truth("times are set", page->time_enabled && page->time_running);
	ioctl(fd, PERF_EVENT_IOC_RESET, 0);
	number("offset after a reset", page->offset);
	mapped_page = page;
	truth("a child has the mapping", signal_from(touch_page) != SIGSEGV);
}

int main(void)
{
	section("format", formats);
	section("layout", layout);
	section("call", calls);
	section("switch", switching);
	section("group switch", group_switching);
	section("ioctl", requests);
	section("prctl", process_control);
	section("poll", polling);
	section("dup", copies);
	section("close", closing);
	section("software leader", software_leader);
	section("pinned", errors);
	section("mmap", mapping);
	return 0;
}
