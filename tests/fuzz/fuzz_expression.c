/* Metric expressions, with a real machine's literals, events and metrics around them. */
#include "core/machine/load.h"
#include "core/metrics/metric.h"
#include "tests/fuzz/fuzz.h"

static void evaluate(struct metric_use *use)
{
	REQUIRE(use->value_op < use->program.ops.n);
	for (size_t i = 0; i < use->program.ops.n; i++) {
		struct op *op = &use->program.ops.v[i];

		for (size_t j = 0; op->kind > OP_SOURCE_COUNT && j < COUNT_OF(op->operands); j++)
			REQUIRE(op->operands[j] < i);
		if (op->live && op->event) {
			REQUIRE(use->op_events[i] < use->events.n);
			op->value = (double)(i % 3);
		}
	}
	expr_evaluate(&use->program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct machine *machine;
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct metric_use use;

	if (!machine)
		REQUIRE(!machine_load(&machine, &(struct machine_source){ .name = "intel-icelake" },
				      &diag));
	struct catalog catalog = { .machine = machine };
	const struct metric metric = { .name = "self",
				       .expression = fuzz_text(&arena, data, size),
				       .groups = "",
				       .ungrouped_in = "",
				       .place = { "metric", size % 2, 1 } };

	if (metric_compile(&arena, &catalog, &metric, &(struct metric_options){ 0 }, &use, &diag))
		REQUIRE(diag.text[0]);
	else
		evaluate(&use);
	catalog_free(&catalog);
	arena_free(&arena);
	return 0;
}
