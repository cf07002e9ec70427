/* What a user with no privilege may open, at the perf_event_paranoid that the system has. */
#include "tests/conform/conform.h"

#define USER(...) HARDWARE(.exclude_kernel = 1, __VA_ARGS__)
#define BRANCHES(...) \
	USER(.sample_type = PERF_SAMPLE_BRANCH_STACK, \
	     .branch_sample_type = PERF_SAMPLE_BRANCH_ANY | __VA_ARGS__)

enum { UNKNOWN_TYPE = 4000, ANY_THREAD = 1 << 21 };

static void levels(void)
{
	const uint32_t msr = (uint32_t)pmu_type("msr");

	opens("user mode", open_self(USER()));
	opens("kernel mode", open_self(HARDWARE()));
	opens("software in user mode", open_self(TASK_CLOCK(.exclude_kernel = 1)));
	opens("software in kernel mode", open_self(TASK_CLOCK()));
	opens("task on one CPU", event_open(USER(), 0, 0, -1, 0));
	opens("whole CPU in user mode", event_open(USER(), -1, 0, -1, 0));
	opens("whole CPU in kernel mode", event_open(HARDWARE(), -1, 0, -1, 0));
	opens("the parent", event_open(USER(), getppid(), -1, -1, 0));
	opens("process 1", event_open(USER(), 1, -1, -1, 0));
	opens("msr", open_self(ATTR(msr, 0)));
	opens("msr in user mode", open_self(ATTR(msr, 0, .exclude_kernel = 1)));
	opens("pinned", open_self(USER(.pinned = 1)));
	opens("exclusive", open_self(USER(.exclusive = 1)));
	opens("any thread", open_self(ATTR(PERF_TYPE_RAW, 0xc0 | ANY_THREAD, .exclude_kernel = 1)));
	opens("namespaces", open_self(USER(.namespaces = 1)));
	opens("physical addresses", open_self(USER(.sample_type = PERF_SAMPLE_PHYS_ADDR)));
	opens("user branches", open_self(BRANCHES(PERF_SAMPLE_BRANCH_USER)));
	opens("kernel branches", open_self(BRANCHES(PERF_SAMPLE_BRANCH_KERNEL)));
	opens("hypervisor branches", open_self(BRANCHES(PERF_SAMPLE_BRANCH_HV)));
	opens("branches at the event's levels", open_self(BRANCHES(0)));
	opens("the same with exclude_hv", open_self(BRANCHES(0, .exclude_hv = 1)));
}

/* Each call may lack permission, and has another fault too. */
static void order(void)
{
	opens("kernel mode, read_format", open_self(HARDWARE(.read_format = 1 << 20)));
	opens("kernel mode, leader", open_member(HARDWARE(), NO_SUCH_FD));
	opens("kernel mode, pid", event_open(HARDWARE(), NO_SUCH_PID, -1, -1, 0));
	opens("kernel mode, type", open_self(ATTR(UNKNOWN_TYPE, 0)));
	opens("whole CPU, cpu", event_open(USER(), -1, NO_SUCH_CPU, -1, 0));
	opens("whole CPU, type",
	      event_open(ATTR(UNKNOWN_TYPE, 0, .exclude_kernel = 1), -1, 0, -1, 0));
	opens("whole CPU, leader of a task", event_open(USER(), -1, 0, open_self(USER()), 0));
}

static void locked_memory(void)
{
	const int fd = open_self(USER());

	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 });
	maps("512 KiB", fd, 129 * PAGE, PROT_READ, MAP_SHARED, 0);
	maps("64 MiB", fd, 16385 * PAGE, PROT_READ, MAP_SHARED, 0);
}

int main(void)
{
	section("open", levels);
	section("order", order);
	section("mmap", locked_memory);
	return 0;
}
