/* Event lists, on machines with hybrid cores, uncore boxes and libpfm4 names. */
#include "core/events/event.h"
#include "core/machine/load.h"
#include "tests/fuzz/fuzz.h"

static const char *const names[] = { "intel-skylake", "intel-alderlake", "amd-zen4",
				     "arm-neoverse-n1" };

static void check_list(const struct event_list *list)
{
	REQUIRE(list->events.n > 0);
	for (size_t e = 0; e < list->events.n; e++) {
		const struct event *event = &list->events.v[e];

		REQUIRE(event->item < list->items.n);
		REQUIRE(event->leader == e || (e && event->leader == event[-1].leader));
		REQUIRE(event->first_box <= e);
		REQUIRE(event->name && event->box_name && event->unit);
		REQUIRE(event->tool ||
			*catalog_describe(list->arena, list->catalog, &event->attr, -1));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct machine *machines[COUNT_OF(names)];

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct arena arena = { 0 };
		struct diag diag = { 0 };

		if (!machines[i])
			REQUIRE(!machine_load(&machines[i],
					      &(struct machine_source){ .name = names[i] }, &diag));
		struct catalog catalog = { .machine = machines[i] };
		struct event_list list = { .arena = &arena, .catalog = &catalog };

		if (event_list_add(&list, fuzz_text(&arena, data, size),
				   (struct place){ "-e", 1, 1 }, &diag))
			REQUIRE(diag.text[0] && !list.events.n && !list.items.n);
		else
			check_list(&list);
		catalog_free(&catalog);
		arena_free(&arena);
	}
	return 0;
}
