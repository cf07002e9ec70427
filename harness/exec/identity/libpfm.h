/*
 * Shows libpfm4, and so PAPI, the simulated CPU by answering its CPUID instructions.
 *
 * pfm_initialize() checks that perf_event_paranoid exists, probes each x86 PMU, and checks again
 * for its generic events. CPUID is caught only between those checks, and answered only within the
 * file that holds the library, so that all other code picks its instructions for the real CPU.
 */
#ifndef PMUSIM_HARNESS_EXEC_IDENTITY_LIBPFM_H
#define PMUSIM_HARNESS_EXEC_IDENTITY_LIBPFM_H

#include "core/machine/machine.h"
#include "harness/exec/trap/traps.h"

struct libpfm_watch {
	const struct machine *machine;
	bool started; /* some thread has had its CPUID caught */
	struct probing *threads; /* a list of those that have started the library */
};

int libpfm_watch_init(struct libpfm_watch *watch, const struct machine *machine,
		      struct traps *traps);
void libpfm_watch_free(struct libpfm_watch *watch);

#endif
