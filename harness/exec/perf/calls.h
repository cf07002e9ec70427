/* The files that serve the program's calls. Each adds its own routes and hooks. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_CALLS_H
#define PMUSIM_HARNESS_EXEC_PERF_CALLS_H

#include "harness/exec/perf/service.h"

/* read() and ioctl(). Their routes are the busiest, so this comes first. */
int counting_attach(struct service *service);

/* close(), dup(), fcntl(), sockets and /proc. */
int handling_attach(struct service *service);

/* perf_event_open(). */
int opening_attach(struct service *service);

/* mmap() of an event. */
int mapping_attach(struct service *service);

/* Forks, execs, exits, affinity and sleeps. */
int lifecycle_attach(struct service *service);

/* The program's mappings and names, for the records that describe them. */
int sideband_attach(struct service *service);

/* After an exec, when the simulator knows of it. */
void sideband_report_all(struct service *service, const struct tracee *tracee);

/* After a ring has been mapped, which takes calls of our own. */
void sideband_report_ring(struct service *service, const struct tracee *tracee, uint64_t address);

/* An open of a path that the machine lacks: a file of the virtual clock, or -ENOENT. */
int lifecycle_open_missing(struct service *service, const struct trap *trap, const char *path,
			   const char *clock_folder, uint64_t flags);

/* Uses up the wake-ups that poll(), select() or epoll_wait() has reported. */
void waits_note_return(struct service *service, const struct trap *trap, int64_t result);

#endif
