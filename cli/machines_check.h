/* The part of `machines --check` that needs more than one load of a machine. */
#ifndef PMUSIM_CLI_MACHINES_CHECK_H
#define PMUSIM_CLI_MACHINES_CHECK_H

#include "core/machine/check.h"
#include "core/machine/load.h"

/* Checks a machine by itself, under other kernels, and against perf's tables if there are any. */
int machines_check(const struct machine_source *source, const char *events_dir,
		   struct check_report *report, struct diag *diag);

#endif
