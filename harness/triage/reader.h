/* What the readers of each kind of line share. Private to this folder. */
#ifndef PMUSIM_HARNESS_TRIAGE_READER_H
#define PMUSIM_HARNESS_TRIAGE_READER_H

#include "core/base/map.h"
#include "harness/triage/lines.h"
#include "harness/triage/paste.h"

enum { MAX_QUESTIONS = 8 };

/* A task of the report, by the number that it has there. */
struct known_task {
	int64_t pid;
	const char *unfinished; /* the first half of a call that strace split, or NULL */
	int number; /* as in struct told_call, or -1 while nothing counts it */
	int cpu; /* where it was put before that, or -1 */
	bool has_execed;
};

/* Zeroed whenever a run begins. */
struct run_state {
	bool ended, in_table;
	bool interrupted; /* words have come since the last row */
	const char *separator; /* that of the command's -x, or NULL */

	struct map places; /* from a row's place and event, to how often they have come up */
	struct map rows; /* from an event and that number, to its row */
	const char *stamp; /* the interval that `places` is for */
	struct told_row last; /* not yet merged: its share may be on a later line */
	size_t last_index;

	struct map descriptors; /* to the open that gave each */
	VEC(struct known_task) tasks;
	uint64_t clock_ns; /* the timestamp of the last call */
	uint64_t relative_ns; /* the sum of the stamps of `strace -r` */
	bool dumping, has_attr; /* within and after a dump of perf_event_attr */
	struct told_call dumped;
};

struct reader {
	struct arena *arena;
	struct arena scratch; /* emptied after each line */
	struct paste *paste;
	struct diag *diag;
	int (*finish_run)(struct reader *r); /* completes the last run, if there is one */
	struct lines lines;
	struct run_state state;

	/* The files or commands whose answers the next lines may be. */
	int questions[MAX_QUESTIONS];
	size_t nr_questions;
	long siblings; /* of /proc/cpuinfo, until its "cpu cores" */
	int skipped_advice; /* how many more lines may be perf's own advice */
	struct cpu_reader *cpu;
};

static inline struct place reader_place(const struct reader *r)
{
	return (struct place){ r->paste->name, r->lines.number, 1 };
}

/* NULL before the first. */
static inline struct told_run *reader_run(const struct reader *r)
{
	return r->paste->runs.n ? &r->paste->runs.v[r->paste->runs.n - 1] : NULL;
}

static inline bool run_has_outcome(const struct told_run *run)
{
	return run->rows.n || run->calls.n || run->failure;
}

int reader_begin_run(struct reader *r);

/* Begins a run unless the last one may take more output. `first`: this line starts an output. */
int reader_continue_run(struct reader *r, bool first);

int reader_state(struct reader *r, struct statement statement);

/* Each gives 1 if the line is of its kind, 0 if not, or an error. */
int read_command(struct reader *r, const char *line);
int read_output(struct reader *r, const char *line);
int read_strace(struct reader *r, const char *line);
int read_dump(struct reader *r, const char *line);
int read_trace(struct reader *r, const char *line);

/* These look at any other line. */
int read_settings(struct reader *r, const char *line);
int read_cpu(struct reader *r, const char *line);

/* When a run ends. */
int rows_finish(struct reader *r);
int dump_finish(struct reader *r);
int calls_finish(struct reader *r);

/* Finds or adds a task. */
int calls_task(struct reader *r, int64_t pid, struct known_task **out);

/* Appends a call. `stamp_ns` is 0 if it has none; otherwise the time before it passes first. */
int calls_add(struct reader *r, struct told_call call, uint64_t stamp_ns);

/* The same for an open. `pid` is -1 or a task, and `group` and `fd` are descriptors or -1. */
int calls_open(struct reader *r, struct told_call call, int64_t pid, int64_t group, int64_t fd,
	       uint64_t stamp_ns);

/* The task calls exec or moves; nothing is added unless it is counted. */
int calls_of_task(struct reader *r, struct told_call call, int64_t pid, uint64_t stamp_ns);

/* The open that gave a descriptor, or NO_CALL. */
size_t calls_find(struct reader *r, int64_t fd);

static inline bool call_is_open(const struct told_call *call)
{
	return call->verb == TOLD_OPEN && !call->err && !call->closed;
}

/* Sets what a read with both times showed. */
void call_show_times(struct told_call *call, uint64_t enabled_ns, uint64_t running_ns);

/* The negative errno of this name, or 0. */
int errno_named(const char *name, size_t length);

/* Sets a field from a value as perf or strace print it. What is not understood is left 0. */
void attr_set_printed(struct perf_event_attr *attr, const char *field, const char *value);

/* Such a value: numbers and the kernel's names, joined by '|' and shifted by "<<". */
uint64_t printed_value(const char *value, const char *field);

#endif
