/* Finds out what the host allows. Each gives 0, or the negative errno with which it refuses. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_PROBE_H
#define PMUSIM_HARNESS_EXEC_TRAP_PROBE_H

int probe_notification(void);
int probe_memory(void);
int probe_ptrace(void);
int probe_perf_call(void);

/* Whether the instruction that reads a counter faults, so that the tracer can stand in for it. */
int probe_counter_fault(void);

#endif
