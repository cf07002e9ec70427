/* perf stat command lines, as far as the events that they select. */
#include "core/count/selection.h"
#include "core/machine/load.h"
#include "tests/fuzz/fuzz.h"

static void check_selection(const struct selection *selection)
{
	const struct event_list *list = &selection->list;

	REQUIRE(list->events.n == selection->copies * selection->events_per_copy);
	for (size_t e = 0; e < list->events.n; e++) {
		const struct event *event = &list->events.v[e];

		REQUIRE(event->copy_start <= event->leader && event->leader <= e);
		REQUIRE(event->copy_start <= event->first_box && event->first_box <= e);
		REQUIRE(!event->cgroup == !event->cgroup_path);
		REQUIRE(!event->cgroup_path || (*event->cgroup_path == '/' && selection->cpu_wide));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct machine *machine;
	struct selection selection;
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct request request;

	if (!machine)
		REQUIRE(!machine_load(
			&machine, &(struct machine_source){ .name = "intel-alderlake" }, &diag));
	struct catalog catalog = { .machine = machine };

	if (request_parse_line(&arena, fuzz_text(&arena, data, size), NOWHERE, &request, &diag) ||
	    selection_build(&selection, &arena, &catalog, &request, &diag))
		REQUIRE(diag.text[0]);
	else
		check_selection(&selection);
	catalog_free(&catalog);
	arena_free(&arena);
	return 0;
}
