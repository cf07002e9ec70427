/* The backend's calls about time, and the stand-ins for commands. */
#ifndef PMUSIM_SIM_KERNEL_SCRIPT_H
#define PMUSIM_SIM_KERNEL_SCRIPT_H

#include "core/backend.h"

int script_wait(struct backend *self, const struct wait *wait, struct task_end *end);
int script_spawn(struct backend *self, const struct command *command, struct diag *diag);
int script_release(struct backend *self, int pid);
void script_terminate(struct backend *self, int pid, struct task_end *end);

#endif
