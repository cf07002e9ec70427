/* What only an event has that samples, leaves other records, or has a ring. */
#ifndef PMUSIM_SIM_KERNEL_WATCH_H
#define PMUSIM_SIM_KERNEL_WATCH_H

#include "sim/kernel/ring.h"
#include "sim/kernel/state.h"

/* What its mapped page was last made to say. */
struct page_state {
	uint64_t offset, gap_ns;
	int counter;
	uint8_t state;
	bool stale;
};

struct watch {
	struct sim_event *event;
	struct link in_context;

	/* Overflows. */
	uint128 due; /* the count of the next one */
	uint64_t asked; /* the attr's period or frequency, or what an ioctl has made of it */
	uint64_t period;
	uint64_t nr_samples;
	uint32_t limit; /* overflows until it is disabled; 0 for no limit */
	uint64_t tick, in_tick, throttled_until_ns;
	uint64_t quiet_until_ns, quiet_running_ns; /* while they reach nobody */
	bool quiet_loses;
	uint64_t idle_ticks, idle_running_ns;
	uint32_t idle_generation;
	bool error_was_told;

	/* Output. A child's copy writes through its parent. */
	struct ring_buffer *ring;
	struct link in_ring, in_mapped;
	size_t mappings;
	int handle; /* -1 for another user's event */
	uint64_t lost;
	struct page_state page;
};

#define FOR_EACH_WATCH(item, context) FOR_EACH(struct watch, item, &(context)->watches, in_context)

/* Whether an event needs one from the start. */
bool attr_needs_watch(const struct perf_event_attr *attr);

/* Gives the event one, unless it has one. */
int watch_make(struct sim *sim, struct sim_event *event);
void watch_free(struct sim *sim, struct sim_event *event);

/* The watch whose ring an event's records go to. */
static inline struct watch *watch_of_output(const struct sim_event *event)
{
	return event_parent(event) ? event_parent(event)->watch : event->watch;
}

static inline void event_page_is_stale(const struct sim_event *event)
{
	if (event->watch)
		event->watch->page.stale = true;
}

/* `ring` may be NULL. */
void watch_use_ring(struct watch *watch, struct ring_buffer *ring);

/* Ends some of its mappings; returns whether they were the ring's last, which is then gone. */
bool watch_unmap(struct sim *sim, struct watch *watch, size_t mappings);

/* Returns whether a signal was sent. */
bool watch_notify(const struct sim *sim, const struct watch *watch, struct notice notice);

/* Tells whoever polls any event of the ring. */
void ring_buffer_wake(const struct sim *sim, struct ring_buffer *ring);

/* Linux's perf_event_set_output(), for an event of this attr, CPU and task. */
int check_output(const struct perf_event_attr *attr, int cpu, const struct task *task,
		 const struct sim_event *target);

/* The clock of its records: a clock id, or SIM_PERF_CLOCK. */
static inline int attr_clock(const struct perf_event_attr *attr)
{
	return attr->use_clockid ? attr->clockid : SIM_PERF_CLOCK;
}

#endif
