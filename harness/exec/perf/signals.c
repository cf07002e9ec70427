#include "harness/exec/perf/signals.h"

#include "harness/exec/trap/stops.h"

#include <poll.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

/*
 * On its way, a signal has the code SI_SIGIO. In si_errno are this mark, its true code, and one
 * more than its event's handle if that has a ring.
 */
enum { CODE_MARK = 0x70000000, CODE_BITS = 0xff, HANDLE_SHIFT = 8, HANDLE_BITS = 0xffff00 };
enum { TRAP_OF_PERF = 6 };

/* What follows si_addr in such a trap. libc has no names for it. */
struct perf_trap {
	uint64_t data;
	uint32_t type, flags;
};

static bool send_to(const struct tracee *tracee, bool whole_process, siginfo_t info)
{
	info.si_errno = tracee->escorted ? CODE_MARK | info.si_errno | info.si_code : 0;
	info.si_code = SI_SIGIO;
	if (whole_process)
		return syscall(SYS_rt_sigqueueinfo, tracee->process, info.si_signo, &info) == 0;
	return syscall(SYS_rt_tgsigqueueinfo, tracee->process, tracee->tid, info.si_signo, &info) ==
	       0;
}

static long band_of(int code)
{
	if (code == POLL_IN)
		return POLLIN | POLLRDNORM;
	return code == POLL_HUP ? POLLHUP | POLLERR : POLLERR;
}

bool signal_is_wanted(const struct served_event *event)
{
	return event->status_flags & O_ASYNC && event->owner.pid;
}

/* With no F_SETSIG it is a plain SIGIO, which says nothing about its cause. */
bool signal_owner(const struct tracees *tracees, const struct served_event *event, int code)
{
	const struct f_owner_ex *owner = &event->owner;
	siginfo_t info;
	bool sent = false;

	memset(&info, 0, sizeof(info));
	info.si_signo = event->signal ? event->signal : SIGIO;
	info.si_code = event->signal ? code : SI_KERNEL;
	if (event->ring && event->handle < HANDLE_BITS >> HANDLE_SHIFT)
		info.si_errno = (event->handle + 1) << HANDLE_SHIFT;
	if (event->signal) {
		info.si_band = band_of(code);
		info.si_fd = event->signal_fd;
	}
	if (owner->type != F_OWNER_PGRP) {
		const struct tracee *target = tracee_find(tracees, owner->pid);

		return target && send_to(target, owner->type == F_OWNER_PID, info);
	}
	FOR_EACH_TRACEE(target, tracees)
		if (target->tid == target->process && getpgid(target->tid) == owner->pid)
			sent |= send_to(target, true, info);
	return sent;
}

bool signal_trap(const struct tracee *tracee, const struct perf_event_attr *attr, uint64_t address)
{
	const struct perf_trap trap = { attr->sig_data, attr->type, 0 };
	siginfo_t info;
	char *const fields = (char *)&info + offsetof(siginfo_t, si_addr);

	memset(&info, 0, sizeof(info));
	memcpy(fields, &address, sizeof(address));
	memcpy(fields + sizeof(address), &trap, sizeof(trap));
	info.si_signo = SIGTRAP;
	info.si_code = TRAP_OF_PERF;
	return send_to(tracee, false, info);
}

int signal_restore_code(const struct tracee *tracee)
{
	siginfo_t info = { 0 };

	if (stop_request(PTRACE_GETSIGINFO, tracee->tid, 0, (uintptr_t)&info) ||
	    info.si_code != SI_SIGIO || (info.si_errno & ~(CODE_BITS | HANDLE_BITS)) != CODE_MARK)
		return -1;
	const int handle = ((info.si_errno & HANDLE_BITS) >> HANDLE_SHIFT) - 1;

	info.si_code = info.si_errno & CODE_BITS;
	info.si_errno = 0;
	stop_request(PTRACE_SETSIGINFO, tracee->tid, 0, (uintptr_t)&info);
	return handle;
}
