/* The seccomp filter. libseccomp compiles it; we load it, since libseccomp 2.5 lacks a flag. */
#include "harness/exec/trap/filter.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, Linux 5.19: no signal interrupts a call being served. */
#define WAIT_KILLABLE BIT(5)

static int add_route(scmp_filter_ctx filter, const struct traps *traps, const struct route *route)
{
	struct scmp_arg_cmp conditions[2];
	uint32_t count = 0;

	/* As an unsigned number, AT_FDCWD is above the start of the range too. */
	if (route->flags & ROUTE_FD && traps->first_fd)
		conditions[count++] = (struct scmp_arg_cmp){ route->fd_arg, SCMP_CMP_GE,
							     (scmp_datum_t)traps->first_fd, 0 };
	if (route->only.mask)
		conditions[count++] = (struct scmp_arg_cmp){ route->only.arg, SCMP_CMP_MASKED_EQ,
							     route->only.mask, route->only.value };
	return seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, route->number, count, conditions);
}

static int refuse_perf_to_32_bits(scmp_filter_ctx filter)
{
	TRY(seccomp_arch_add(filter, SCMP_ARCH_X86));
	TRY(seccomp_arch_add(filter, SCMP_ARCH_X32));
	TRY(seccomp_arch_remove(filter, SCMP_ARCH_NATIVE));
	return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(perf_event_open), 0);
}

/* 32-bit programs are not served. They run, but must not reach a real counter. */
static int add_other_abis(scmp_filter_ctx filter)
{
	scmp_filter_ctx other = seccomp_init(SCMP_ACT_ALLOW);

	if (!other)
		return -ENOMEM;
	int err = refuse_perf_to_32_bits(other);

	if (!err)
		err = seccomp_merge(filter, other);
	if (err)
		seccomp_release(other);
	return err;
}

static int compile(scmp_filter_ctx filter, const struct traps *traps, int memfd,
		   struct sock_fprog *program)
{
	for (size_t i = 0; i < traps->routes.n; i++)
		TRY(add_route(filter, traps, traps->routes.v[i].route));
	TRY(seccomp_syscall_priority(filter, SYS_read, UINT8_MAX));
	TRY(add_other_abis(filter));
	TRY(seccomp_export_bpf(filter, memfd));
	const ssize_t size =
		pread(memfd, program->filter, BPF_MAXINSNS * sizeof(*program->filter), 0);

	if (size < 0)
		return -errno;
	program->len = (uint16_t)((size_t)size / sizeof(*program->filter));
	return 0;
}

static int load(const struct sock_fprog *program)
{
	const uint64_t flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return -errno;
	long listener =
		syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, program);

	if (listener < 0 && errno == EINVAL)
		listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program);
	return listener < 0 ? -errno : (int)listener;
}

int filter_install(const struct traps *traps)
{
	struct sock_filter code[BPF_MAXINSNS];
	struct sock_fprog program = { .filter = code };
	const int memfd = memfd_create("filter", MFD_CLOEXEC);

	if (memfd < 0)
		return -errno;
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	const int err = filter ? compile(filter, traps, memfd, &program) : -ENOMEM;

	seccomp_release(filter);
	close(memfd);
	return err ? err : load(&program);
}
