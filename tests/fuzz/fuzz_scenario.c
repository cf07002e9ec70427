/* Scenario files. One that parses, is short and names no machine is also played on a simulator. */
#include "harness/scenario/runner.h"
#include "tests/fuzz/fuzz.h"

enum { FEW_REPORTS = 8 };

static bool is_short(const struct scenario *scenario)
{
	for (size_t i = 0; i < scenario->steps.n; i++) {
		const struct request *request = scenario->steps.v[i].request;

		if (request && (request->repeat > FEW_REPORTS ||
				(request->interval_ns && (!request->interval_count ||
							  request->interval_count > FEW_REPORTS))))
			return false;
	}
	return true;
}

static void play(const struct scenario *scenario)
{
	struct runner runner = { 0 };
	struct diag diag = { 0 };
	struct result result;

	if (runner_run(&runner, scenario, false, &result, &diag))
		REQUIRE(diag.text[0]);
	else
		REQUIRE((result.verdict == RUN_FAILED) == (result.nr_failures > 0));
	runner_free(&runner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	scenarios all = { 0 };
	const int err = scenario_parse(&arena, "scenario", (const char *)data, size, &all, &diag);

	REQUIRE(!err || diag.placed);
	for (size_t i = 0; !err && i < all.n; i++) {
		REQUIRE(all.v[i].name && all.v[i].steps.n);
		if (!all.v[i].machine && !all.v[i].settings && is_short(&all.v[i]))
			play(&all.v[i]);
	}
	arena_free(&arena);
	return 0;
}
