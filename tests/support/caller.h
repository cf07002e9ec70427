/* The simulated kernel as a program meets it: system calls, and a ring in the program's memory. */
#ifndef PMUSIM_TESTS_SUPPORT_CALLER_H
#define PMUSIM_TESTS_SUPPORT_CALLER_H

#include "sim/syscall.h"
#include "tests/support/support.h"

struct caller {
	struct model model;
	struct arena arena;
	struct sim *sim;
	struct backend *backend;
};

/* Calls take no time. `observer` may be NULL. */
void caller_start(struct caller *caller, const char *machine_and_options,
		  const struct observer *observer);
void caller_end(struct caller *caller);

/* For the main task, on any CPU. Returns a handle or a negative errno. */
int caller_open(struct caller *caller, struct perf_event_attr attr, int group);

/* A mapping that is shared and, unless the ring is to overwrite, writable. */
struct map_call map_call_of(uint64_t data_pages, bool writable);
struct perf_event_mmap_page *caller_map(struct caller *caller, int handle, uint64_t data_pages,
					bool writable);

void caller_run(struct caller *caller, uint64_t length_ns);

/* Takes the next record of a ring that has not wrapped, and returns what follows its header. */
const uint64_t *take_record(struct perf_event_mmap_page *page, uint32_t type,
			    struct perf_event_header *header);

static inline struct perf_event_attr software_attr(uint64_t config, uint64_t period)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .config = config,
					 .sample_period = period };
}

#endif
