/* Reads perf's own tables, which may lie beside the checkout but cannot be part of it. */
#include "tests/support/support.h"

#include <stdio.h>

/* One machine for each table that has metrics. */
static const char *const machines[] = {
	"amd-zen2",
	"amd-zen3",
	"amd-zen4",
	"amd-zen5",
	"arm-neoverse-n1-server",
	"arm-neoverse-v1",
	"arm-neoverse-v2",
	"intel-alderlake",
	"intel-broadwell",
	"intel-cascadelake",
	"intel-emeraldrapids",
	"intel-gracemont",
	"intel-haswell",
	"intel-icelake",
	"intel-meteorlake",
	"intel-sapphirerapids",
	"intel-sierraforest",
	"intel-skylake",
	"intel-skylake-x",
};

static void compile(struct catalog *catalog, const struct metric *metric)
{
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct metric_use use;

	assert_ok(
		metric_compile(&arena, catalog, metric, &(struct metric_options){ 0 }, &use, &diag),
		&diag);
	arena_free(&arena);
}

static void each_machine_finds_its_tables_and_compiles_their_metrics(void **state)
{
	(void)state;
	for (size_t m = 0; m < COUNT_OF(machines); m++) {
		struct diag diag = { 0 };
		struct model model;

		model_of(&model, machines[m]);
		model.catalog.events_dir = reference_path(&model.arena, "pmu-events");
		assert_ok(catalog_load(&model.catalog, &diag), &diag);
		assert_true(model.catalog.events.n > 0 && model.catalog.metrics.n > 0);
		for (size_t i = 0; i < model.catalog.metrics.n; i++)
			compile(&model.catalog, &model.catalog.metrics.v[i]);
		model_free(&model);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_machine_finds_its_tables_and_compiles_their_metrics),
	};
	struct arena arena = { 0 };
	const bool present = reference_path(&arena, "pmu-events/x86/mapfile.csv");

	arena_free(&arena);
	if (!present) {
		fputs("skipped: perf's tables are not beside the checkout\n", stderr);
		return 77;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
