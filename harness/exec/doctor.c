/* Says which modes the host allows. */
#include "harness/exec/exec.h"
#include "harness/exec/trap/probe.h"

#include <signal.h>
#include <string.h>

static int add_line(struct arena *arena, strings *lines, const char *what, int err, const char *use)
{
	return strings_push(arena, lines,
			    arena_printf(arena, "%-20s %-4s %s", what, err ? "no" : "yes", use));
}

static const char *choose_default(int base, int tracing, int perf)
{
	if (base)
		return "none: exec cannot run on this host";
	if (!perf)
		return tracing ? "notify, with no escort" : "notify, with the escort";
	return tracing ? "preload, with no escort; static programs cannot be served"
		       : "preload for dynamic programs and ptrace for others, with the escort";
}

int exec_doctor(struct arena *arena, strings *lines, struct diag *diag)
{
	signal(SIGCHLD, SIG_DFL);
	const int notification = probe_notification(), memory = probe_memory();
	const int tracing = probe_ptrace(), perf = probe_perf_call();
	const int base = notification ? notification : memory;
	const struct {
		const char *name, *use, *obstacle;
		int err;
	} modes[] = {
		{ "--entrance notify", "serves any program",
		  "the host's filter refuses perf_event_open", perf },
		{ "--entrance preload", "serves programs that use libc's syscall()", "", 0 },
		{ "--entrance ptrace", "serves any program, slowly", "the host refuses ptrace",
		  tracing },
		{ "escort", "follows tasks, and prevents spurious EINTR", "the host refuses ptrace",
		  tracing },
	};

	(void)diag;
	for (size_t i = 0; i < COUNT_OF(modes); i++) {
		const int err = base ? base : modes[i].err;
		const char *obstacle = modes[i].obstacle;

		if (base)
			obstacle = notification ? "seccomp user notification is unavailable"
						: "process_vm_readv or /proc is unavailable";
		TRY(add_line(arena, lines, modes[i].name, err,
			     err ? arena_printf(arena, "%s (%s)", obstacle, strerror(-err))
				 : modes[i].use));
	}
	TRY(strings_push(arena, lines,
			 arena_printf(arena, "default: %s", choose_default(base, tracing, perf))));
	return arena_status(arena, !base);
}
