/* Pasted reports: any bytes are read, and what can be replayed gives a scenario that loads. */
#include "harness/scenario/runner.h"
#include "harness/triage/triage.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_calls(const struct told_run *run)
{
	for (size_t i = 0; i < run->calls.n; i++) {
		const struct told_call *call = &run->calls.v[i];

		REQUIRE(call->task < run->nr_tasks || !call->task);
		REQUIRE(call->target == NO_CALL ||
			(call->target < i && run->calls.v[call->target].verb == TOLD_OPEN));
	}
}

static void check_scenario(struct arena *arena, const struct triaged_run *run)
{
	struct runner runner = { 0 };
	struct diag diag = { 0 };
	scenarios parsed = { 0 };
	struct result result;

	REQUIRE(!scenario_parse(arena, "written", run->scenario, strlen(run->scenario), &parsed,
				&diag));
	if (run->verdict == TRIAGE_REPRODUCED) {
		REQUIRE(!runner_run(&runner, parsed.v, false, &result, &diag));
		REQUIRE(result.verdict == RUN_PASSED);
	}
	runner_free(&runner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct triage triage = { 0 };
	struct paste paste = { 0 };
	int err = paste_read(&arena, "report", (const char *)data, size, &paste, &diag);

	for (size_t i = 0; !err && i < paste.runs.n; i++)
		check_calls(&paste.runs.v[i]);
	/* A replay takes a thousand times as long as the reading, so few inputs get one. */
	if (!err && paste.runs.n <= 2 && size % 16 == 0)
		err = triage_paste(&arena, &paste, &(struct options){ 0 }, &triage, &diag);
	REQUIRE(!err || diag.text[0]);
	for (size_t i = 0; !err && i < triage.runs.n; i++)
		check_scenario(&arena, &triage.runs.v[i]);
	arena_free(&arena);
	return 0;
}
