/* Scenario files. One that parses, is short and names no machine is also played on a simulator. */
#include "harness/scenario/runner.h"
#include "tests/fuzz/fuzz.h"

enum { FEW_REPORTS = 8 };

static bool is_short(struct arena *arena, const struct scenario *scenario)
{
	struct request request;
	struct diag diag;

	for (size_t i = 0; i < scenario->steps.n; i++) {
		if (scenario->steps.v[i].kind != STEP_STAT)
			continue;
		REQUIRE(!step_request(arena, &scenario->steps.v[i], &request, &diag));
		if (request.repeat > FEW_REPORTS ||
		    (request.interval_ns &&
		     (!request.interval_count || request.interval_count > FEW_REPORTS)))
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
		if (!all.v[i].machine && !all.v[i].settings && is_short(&arena, &all.v[i]))
			play(&all.v[i]);
	}
	arena_free(&arena);
	return 0;
}
