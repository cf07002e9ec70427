#include "tests/support/caller.h"

#include <string.h>

void caller_start(struct caller *caller, const char *machine_and_options,
		  const struct observer *observer)
{
	*caller = (struct caller){ 0 };
	model_of(&caller->model,
		 arena_printf(&caller->arena, "%s --set call_cost=0", machine_and_options));
	assert_ok(sim_new(&caller->sim, caller->model.machine), NULL);
	caller->backend = sim_backend(caller->sim);
	if (observer)
		sim_observe(caller->sim, observer);
}

void caller_end(struct caller *caller)
{
	sim_free(caller->sim);
	model_free(&caller->model);
	arena_free(&caller->arena);
}

int caller_open(struct caller *caller, struct perf_event_attr attr, int group)
{
	struct opener opener = { SIM_MAIN_PID, .attr = { &attr, sizeof(attr), 0 } };

	attr.size = sizeof(attr);
	return sim_open(caller->sim, &(struct open_call){ attr, .cpu = -1, .group = group },
			&opener);
}

struct map_call map_call_of(uint64_t data_pages, bool writable)
{
	return (struct map_call){ SIM_MAIN_PID, (1 + data_pages) * SIM_PAGE_BYTES, .shared = true,
				  .writable = writable };
}

struct perf_event_mmap_page *caller_map(struct caller *caller, int handle, uint64_t data_pages,
					bool writable)
{
	const struct map_call call = map_call_of(data_pages, writable);
	void *pages = arena_alloc(&caller->arena, call.length / sizeof(uint64_t), sizeof(uint64_t));

	assert_non_null(pages);
	assert_ok(sim_mmap(caller->sim, handle, &call, pages), NULL);
	return pages;
}

void caller_run(struct caller *caller, uint64_t length_ns)
{
	sim_advance_to(caller->sim, caller->backend->ops->now(caller->backend) + length_ns);
}

const uint64_t *take_record(struct perf_event_mmap_page *page, uint32_t type,
			    struct perf_event_header *header)
{
	const uint64_t *record =
		(const uint64_t *)page + (page->data_offset + page->data_tail) / sizeof(*record);

	assert_true(page->data_tail < page->data_head);
	memcpy(header, record, sizeof(*header));
	assert_int_equal(header->type, type);
	page->data_tail += header->size;
	return record + 1;
}
