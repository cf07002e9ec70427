/*
 * Stands for the kernel's BPF side, so that no test need load a program. libbpf really opens the
 * compiled programs; loading and every later call end here, and their source runs as plain C.
 */
#ifndef PMUSIM_TESTS_BPERF_FAKE_KERNEL_H
#define PMUSIM_TESTS_BPERF_FAKE_KERNEL_H

#include "core/abi/abi.h"

enum { FAKE_CPUS = 4, FAKE_ATTR_SIZE = 128, FAKE_MISSING_EVENT = 0xdead, FAKE_EVENTS = 512 };
#define FAKE_MAP "/sys/fs/bpf/perf_attr_map"

struct fake_task {
	uint64_t address;
	uint32_t tid;
	uint64_t cgroups[4]; /* the ids from the root down; then 0 */
};

/* A test sets what it needs. Each event counts two for each nanosecond of `now_ns`. */
struct fake_kernel {
	uint64_t now_ns;
	struct fake_task current[FAKE_CPUS];
	int get_error, load_error; /* of opening the pinned map, and of loading */
	const char *verifier_log;
	bool events_unreadable, old_cgroups, no_room_for_members;

	struct perf_event_attr opened[FAKE_EVENTS];
	size_t nr_opened;
};
extern struct fake_kernel fake;

void fake_reset(void);

/* Pins a map as another client would. */
void fake_pin(uint32_t key_size, uint32_t value_size, uint32_t entries);
size_t fake_pinned_room(void);
size_t fake_pinned_entries(void);

void fake_switch(int cpu, struct fake_task next);
void fake_tracepoint(const char *name, int cpu, uint64_t argument);

/* The descriptors of BPF objects that the product holds. */
int fake_descriptors(void);

/* What the programs' helpers do. Maps are named as in the source. */
void *fake_lookup(const char *map, const void *key);
long fake_update(const char *map, const void *key, const void *value);
long fake_delete(const char *map, const void *key);
int fake_cpu(void);

/* Runs the program of this name. */
void fake_call(const char *program, uint64_t argument);

#endif
