/*
 * The simulated kernel as an unmodified program meets it: system calls with raw arguments, rings in
 * the caller's memory, and what a real program tells about itself. Every errno is decided behind
 * this header. Reading, closing and plain control are in the backend interface.
 */
#ifndef PMUSIM_SIM_SYSCALL_H
#define PMUSIM_SIM_SYSCALL_H

#include "sim/sim.h"

enum { SIM_PAGE_BYTES = 4096, SIM_NR_CLOCKS = 12, SIM_PERF_CLOCK = SIM_NR_CLOCKS };

/* A handle for a descriptor that is closed, or is not an event. */
enum { SIM_BAD_HANDLE = -2 };

/* What a pointer argument points to. Up to SIM_PAGE_BYTES are looked at. */
struct user_bytes {
	const void *bytes;
	size_t readable; /* how many are there before an address that faults */
	uint32_t size_back; /* out: unless 0, to be written to attr.size */
};

struct opener {
	int pid; /* the calling thread: it is pid 0, and owns the event */
	bool out_of_descriptors;
	struct user_bytes attr; /* stands for the call's attr */
};

/* perf_event_open(). Unlike the backend's open, it maps no ring and has no limit on handles. */
int sim_open(struct sim *sim, const struct open_call *call, struct opener *opener);

/*
 * Any request. `value` is the raw argument, but for SET_OUTPUT a handle, SIM_BAD_HANDLE or -1.
 * `pointee` is needed for requests that have a size in them; for ID, its `readable` says how many
 * bytes can be written, and after success the caller stores sim_event_id() there.
 */
int sim_ioctl(struct sim *sim, int handle, uint32_t request, uint64_t value,
	      struct user_bytes *pointee);

/* PR_TASK_PERF_EVENTS_ENABLE and _DISABLE, for the events that this thread opened. */
void sim_prctl(struct sim *sim, int pid, bool enable);

/* POLLED_ bits. As in the kernel, a poll that reports a wake-up uses it up, if `consume`. */
int sim_poll(struct sim *sim, int handle, bool consume);

struct map_call {
	int pid;
	uint64_t length, offset; /* in bytes, as given */
	bool shared, writable;
	uint64_t lock_limit; /* RLIMIT_MEMLOCK */
};

/* What mmap() would give. After success, `*pages` is the event's ring, or NULL if it needs one. */
int sim_mmap_check(const struct sim *sim, int handle, const struct map_call *call, void **pages);

/* `pages` is that ring, or zeroed memory of the length in whole pages. Nothing in it is trusted. */
int sim_mmap(struct sim *sim, int handle, const struct map_call *call, void *pages);

/* Ends one mapping. Returns whether it was its ring's last, whose memory is then free to go. */
bool sim_munmap(struct sim *sim, int handle, int pid);

/* The instruction, by a task that is on a CPU. -EPERM if it faults; -EINVAL for a bad counter. */
int sim_rdpmc(struct sim *sim, int pid, uint32_t counter, uint64_t *value);

/*
 * The next moment at which an event may overflow or a mapped page change, if every task stays where
 * it is; NO_DEADLINE if there is none. It also brings the mapped pages up to date.
 */
uint64_t sim_next_wakeup(struct sim *sim);

/* Where a thread is. It starts out as made-up facts that are the same in every run. */
struct sample_facts {
	bool in_kernel;
	uint64_t ip; /* the last one in user mode */
	uint64_t registers[64]; /* by perf's numbers */
	const uint64_t *callers; /* return addresses, innermost first */
	size_t nr_callers;
	const void *stack; /* from the stack pointer up */
	size_t stack_bytes;
};

enum notice_kind {
	NOTICE_WAKEUP, /* sim_poll() has something new to say about this handle */
	NOTICE_IN, /* the descriptor's owner gets a signal with POLL_IN, if it set O_ASYNC */
	NOTICE_HUP, /* the same with POLL_HUP: the last overflow of a REFRESH */
	NOTICE_ERR, /* the same with POLL_ERR */
	NOTICE_TRAP, /* `pid` gets SIGTRAP with TRAP_PERF */
};

struct notice {
	enum notice_kind kind;
	int handle, pid;
	const struct perf_event_attr *attr;
	uint64_t address;
};

/* The link to a real program. Any function may be NULL, and none may call the simulator. */
struct observer {
	void *self;
	/* Fills in what the attr asks for. Pointers must last until the next call. */
	void (*sample)(void *self, int pid, const struct perf_event_attr *attr,
		       struct sample_facts *facts);
	/* Changes the numbers by which records name a task. */
	void (*ids)(void *self, int pid, uint32_t *process, uint32_t *thread);
	/* Returns whether a signal was sent. Overflows that reach nobody are counted in bulk. */
	bool (*notify)(void *self, const struct notice *notice);

	/* Faults and switches come only from sim_task_occur(), unless a workload names them. */
	bool reports_occurrences;
	bool has_rdpmc;
	/* What each clock id, and last perf's own clock, showed at simulated time 0. */
	uint64_t clock_bases_ns[SIM_NR_CLOCKS + 1];
	/* The program's time stamp counter; with 0 Hz, it is the machine's and starts at 0. */
	uint64_t tsc_hz, tsc_base;
	bool no_tsc; /* it has nothing to do with simulated time, so the page offers no conversion
		      */
};

/* Before the first open. It is copied. */
void sim_observe(struct sim *sim, const struct observer *observer);

struct occurrence {
	uint64_t config; /* PERF_COUNT_SW_PAGE_FAULTS_MIN, _MAJ or _CONTEXT_SWITCHES */
	uint64_t count;
	uint64_t address;
	bool in_kernel; /* a switch always is */
	bool preempted;
};

/* It happened just now. A fault counts as PAGE_FAULTS too; a switch leaves SWITCH records. */
int sim_task_occur(struct sim *sim, int pid, const struct occurrence *occurrence);

struct mapped_file {
	uint64_t address, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags; /* Linux's PROT_ and MAP_ bits */
	const char *name; /* a path, or such as "[stack]"; NULL if anonymous */
	uint8_t build_id[20], build_id_size;
};

/* These leave MMAP or MMAP2, and COMM records. Fork, exec and exit leave their own. */
int sim_task_mapped(struct sim *sim, int pid, const struct mapped_file *file);
int sim_task_rename(struct sim *sim, int pid, const char *name);

/* Whether any open event asks for mmap records, so that finding the mappings is worth its cost. */
bool sim_wants_mappings(const struct sim *sim);

#endif
