/* The real backend: perf_event_open and sysfs. It never changes a system setting. */
#ifndef PMUSIM_HOST_HOST_H
#define PMUSIM_HOST_HOST_H

#include "core/backend.h"

#include <signal.h>

/* Handles are file descriptors. A wait ends with WAKE_INTERRUPT when a signal handler runs. */
int host_new(struct backend **out, struct diag *diag);

/* From now on a wait is interrupted when, and only when, a handler has set this flag. */
void host_watch_interrupt(struct backend *backend, const volatile sig_atomic_t *flag);

/* What sysfs and /proc show. Counter numbers and constraints are not among that. */
int host_describe(struct machine **out, struct diag *diag);

#endif
