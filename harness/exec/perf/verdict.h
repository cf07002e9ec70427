/* Finds the groups that the program read although they had as good as never run. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_VERDICT_H
#define PMUSIM_HARNESS_EXEC_PERF_VERDICT_H

#include "core/base/map.h"
#include "harness/exec/perf/event_table.h"

/* Groups that fared alike. */
struct finding {
	const char *names, *outcome, *why;
	const char
		*tried; /* the name of its leader, while it may yet turn out to have been a trial */
	enum reason reason;
	bool fails;
	int pid;
	size_t groups;
};

struct verdict {
	struct sim *sim;
	struct arena arena;
	VEC(struct finding) findings;
	struct map known; /* a finding's key, or the pid of a task that a bound event did count */
};

/* `cpu_ns` is the CPU time that the caller has had on the host, or 0 under the virtual clock. */
void verdict_note_control(struct served_event *event, bool enable, uint64_t cpu_ns);

/* After the program has read this event, which gave `bytes`. */
int verdict_note_read(struct verdict *verdict, struct served_event *event, int bytes);

/* Before it closes, since what is left of its group might fit. */
int verdict_note_close(struct verdict *verdict, struct served_event *event);

/* A line for each failure, and for each thing that looks like one and is not. */
int verdict_report(const struct verdict *verdict, struct arena *arena, strings *failures,
		   strings *notes);

#endif
