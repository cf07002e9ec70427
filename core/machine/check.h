/* Finds what loads but cannot be right in a machine's files. */
#ifndef PMUSIM_CORE_MACHINE_CHECK_H
#define PMUSIM_CORE_MACHINE_CHECK_H

#include "core/machine/machine.h"

/* Set the first field and zero the rest. Each line is "FILE:LINE:COLUMN: warning: ..." or a note.
 */
struct check_report {
	struct arena *arena;
	strings warnings; /* it cannot be right */
	strings notes; /* it may be */
};

/*
 * What a built-in file says is judged only against that same file, since a variant may have fewer
 * counters than its table names, as a guest does.
 */
int machine_check(const struct machine *machine, struct check_report *report);

/* Appends a line to one of a report's lists, unless it is there already. */
int check_report_add(struct check_report *report, bool warning, struct place place,
		     const char *text);

#endif
