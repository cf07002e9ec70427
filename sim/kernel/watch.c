#include "sim/kernel/watch.h"

#include <stdlib.h>

static bool wants_mappings(const struct perf_event_attr *attr)
{
	return attr->mmap || attr->mmap2 || attr->mmap_data;
}

bool attr_needs_watch(const struct perf_event_attr *attr)
{
	return attr->sample_period || wants_mappings(attr) || attr->comm || attr->task ||
	       attr->context_switch || attr->inherit_stat;
}

int watch_make(struct sim *sim, struct sim_event *event)
{
	if (event->watch)
		return 0;
	if (!sim->record)
		ALLOC(&sim->arena, sim->record, 1);
	struct watch *watch = malloc(sizeof(*watch));

	if (!watch)
		return -ENOMEM;
	*watch = (struct watch){ .event = event,
				 .asked = event_attr(event)->sample_period,
				 .handle = -1 };
	link_init(&watch->in_ring);
	link_init(&watch->in_mapped);
	list_append(&event_context(event)->watches, &watch->in_context);
	sim->nr_watches++;
	sim->nr_mapping_watches += wants_mappings(event_attr(event));
	event->watch = watch;
	return 0;
}

void watch_free(struct sim *sim, struct sim_event *event)
{
	struct watch *watch = event->watch;

	if (!watch)
		return;
	if (watch->mappings)
		watch_unmap(sim, watch, watch->mappings);
	link_remove(&watch->in_ring);
	link_remove(&watch->in_context);
	sim->nr_watches--;
	sim->nr_mapping_watches -= wants_mappings(event_attr(event));
	free(watch);
	event->watch = NULL;
}

void watch_use_ring(struct watch *watch, struct ring_buffer *ring)
{
	link_remove(&watch->in_ring);
	watch->ring = ring;
	if (ring)
		list_append(&ring->watches, &watch->in_ring);
}

bool watch_unmap(struct sim *sim, struct watch *watch, size_t mappings)
{
	struct ring_buffer *ring = watch->ring;

	watch->mappings -= mappings;
	ring->mappings -= mappings;
	if (!watch->mappings)
		link_remove(&watch->in_mapped);
	if (ring->mappings)
		return false;
	FOR_EACH(struct watch, each, &ring->watches, in_ring)
		watch_use_ring(each, NULL);
	if (!ring->spare_bytes)
		sim->locked_pages -= 1 + ring->size / SIM_PAGE_BYTES;
	ring_buffer_free(ring);
	return true;
}

bool watch_notify(const struct sim *sim, const struct watch *watch, struct notice notice)
{
	notice.handle = watch->handle;
	notice.attr = event_attr(watch->event);
	return sim->observer.notify && watch->handle >= 0 &&
	       sim->observer.notify(sim->observer.self, &notice);
}

void ring_buffer_wake(const struct sim *sim, struct ring_buffer *ring)
{
	ring->woken = true;
	FOR_EACH(struct watch, watch, &ring->watches, in_ring)
		watch_notify(sim, watch, (struct notice){ .kind = NOTICE_WAKEUP });
}

int check_output(const struct perf_event_attr *attr, int cpu, const struct task *task,
		 const struct sim_event *target)
{
	const bool alike = target->cpu == cpu &&
			   (cpu >= 0 || event_context(target)->task == task) &&
			   attr_clock(event_attr(target)) == attr_clock(attr) &&
			   event_attr(target)->write_backward == attr->write_backward;

	return alike && target->watch && target->watch->ring ? 0 : -EINVAL;
}

bool sim_wants_mappings(const struct sim *sim)
{
	return sim->nr_mapping_watches;
}
