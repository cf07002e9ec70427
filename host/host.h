/* The real backend: perf_event_open and sysfs. Unless asked, it changes nothing in the system. */
#ifndef PMUSIM_HOST_HOST_H
#define PMUSIM_HOST_HOST_H

#include "core/backend.h"

#include <signal.h>

/* Handles are file descriptors. A wait ends with WAKE_INTERRUPT when a signal handler runs. */
int host_new(struct backend **out, struct diag *diag);

/*
 * Hands `open_shared` to `sharing`, which the backend then owns. It needs only that operation,
 * `control`, `read`, `close` and `free`, and its handles are above any descriptor.
 */
enum { FIRST_SHARED_HANDLE = 1 << 30 };
void host_share_through(struct backend *backend, struct backend *sharing);

/* From now on a wait is interrupted when, and only when, a handler has set this flag. */
void host_watch_interrupt(struct backend *backend, const volatile sig_atomic_t *flag);

/* The sum over all waits of the time that busy tasks lost to others, and that sleeps overran. */
uint64_t host_preempted_ns(struct backend *backend);

/*
 * Lets `join` and `set_online` work, and has cgroups made when they are named. Without it they are
 * -EPERM, and a missing cgroup is -ENOENT.
 */
void host_allow_changes(struct backend *backend);

/* Not under exec's virtual clock, where time passes for one task at once. */
bool host_can_fork(struct backend *backend);

/* Ends the tasks that `fork` made, and undoes those changes. Freeing the backend does so too. */
int host_restore(struct backend *backend, struct diag *diag);

/* Appends the path of every cgroup, "/" first. None if no hierarchy has perf_event. */
int host_cgroups(struct arena *arena, strings *paths);

/* A descriptor of a cgroup's folder, such as that of "/web", or a negative errno. */
int host_open_cgroup(const char *path);

/* What sysfs and /proc show. Counter numbers and constraints are not among that. */
int host_describe(struct machine **out, struct diag *diag);

#endif
