/* Starts the program: its environment, its filter, and the hand-over of the listener. */
#ifndef PMUSIM_HARNESS_EXEC_LAUNCH_H
#define PMUSIM_HARNESS_EXEC_LAUNCH_H

#include "harness/exec/exec.h"
#include "harness/exec/trap/traps.h"

#include <signal.h>

struct launch {
	sigset_t mask; /* the program's */
	struct sigaction sigchld;
	pid_t program;
	int channel; /* or -1 */
};

int launch_program(struct launch *launch, const struct exec_request *request, struct traps *traps,
		   struct diag *diag);

/* Once it has ended: the errno with which its exec failed, or 0. */
int launch_error(const struct launch *launch);

#endif
