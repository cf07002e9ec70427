/* Errors that the user has asked for. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_FAULTS_H
#define PMUSIM_HARNESS_EXEC_PERF_FAULTS_H

#include "core/base/diag.h"
#include "core/machine/machine.h"

/* FAULT_IOCTL stands for every request, the three after it among them. */
enum fault_call {
	FAULT_OPEN,
	FAULT_READ,
	FAULT_MMAP,
	FAULT_IOCTL,
	FAULT_ENABLE,
	FAULT_DISABLE,
	FAULT_RESET
};
extern const char *const fault_call_names[];

/* An errno to give to the calls that match. */
struct fault {
	const char *text; /* as it was written */
	int err;
	enum fault_call call;
	uint64_t first, last; /* which of the matches, from 1 */
	const char *event; /* a pattern, or NULL */
	const struct pmu *pmu; /* or NULL */
	bool any_core; /* `cpu`, on a machine whose core PMUs have other names */
	bool has_cpu, has_config;
	int cpu;
	uint64_t config;
	uint64_t matches, hits;
};

struct faults {
	const struct machine *machine;
	VEC(struct fault) all;
};

/* Reads "ERRNO[,call=CALL][,nth=N[-[M]]][,pmu=NAME][,config=N][,cpu=N][,event=PATTERN]". */
int faults_add(struct faults *faults, struct arena *arena, const char *text, struct diag *diag);

/* Counts the call against every fault, and returns the first that applies, or NULL. */
const struct fault *faults_strike(struct faults *faults, enum fault_call call,
				  const struct perf_event_attr *attr, int cpu, const char *name);

#endif
