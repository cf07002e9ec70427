/*
 * A simulated Linux 6.12 kernel, and how to drive it. It reads no clock, makes no system call
 * and has no global state. Its events are reached through the backend interface.
 */
#ifndef PMUSIM_SIM_SIM_H
#define PMUSIM_SIM_SIM_H

#include "core/backend.h"
#include "core/events/catalog.h"

/* The task that pid 0 means. It is called "main" and starts on CPU 0. */
enum { SIM_MAIN_PID = 1000 };

struct sim;

/* Starts the watchdog, and the machine's own rivals and workload. The catalog must outlive it. */
int sim_new(struct sim **out, struct catalog *catalog, struct diag *diag);
void sim_free(struct sim *sim);
struct backend *sim_backend(struct sim *sim);

/* Rotates tick by tick and never jumps: the reference that skipping must equal. */
void sim_set_stepping(struct sim *sim, bool stepping);

/* Lets time pass, with every task where it is. Going backwards does nothing. */
void sim_advance_to(struct sim *sim, uint64_t time_ns);

struct task_spec {
	int parent; /* whose inheritable events it gets; 0 for none */
	int pid; /* 0 to have one chosen */
	bool thread; /* in its parent's process */
	const char *name; /* NULL for its parent's */
};

/* Returns the pid of the new task, which is on no CPU yet. */
int sim_task_fork(struct sim *sim, const struct task_spec *spec);

/* `name` may be NULL to keep it. */
int sim_task_exec(struct sim *sim, int pid, const char *name);
int sim_task_exit(struct sim *sim, int pid);

/* Runs it on a CPU, ahead of any task that is there; -1 puts it to sleep. */
int sim_task_place(struct sim *sim, int pid, int cpu);

/* Whether any of its events, inherited ones included, is enabled. */
bool sim_task_is_counted(const struct sim *sim, int pid);

/* One workload or a list of them. Phases start now; a later workload wins over an earlier. */
int sim_add_workloads(struct sim *sim, const struct node *node, struct diag *diag);

/* Another user opens and enables CPU-wide events: a list, or {events, cpus}. Returns its id. */
int sim_add_rival(struct sim *sim, const struct node *node, struct diag *diag);

/* One such rival or a list of them. */
int sim_add_rivals(struct sim *sim, const struct node *node, struct diag *diag);
void sim_remove_rival(struct sim *sim, int id);

/* The one command whose stand-in is not simply busy. */
bool command_is_sleep(const char *const *argv);

/* The kernel's id of an event, as PERF_EVENT_IOC_ID gives it; 0 for a bad handle. */
uint64_t sim_event_id(const struct sim *sim, int handle);

#endif
