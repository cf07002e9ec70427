/* Pasted reports: what can be replayed gives a scenario that loads. */
#include "harness/scenario/runner.h"
#include "harness/triage/triage.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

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

	if (!err && paste.runs.n <= 2)
		err = triage_paste(&arena, &paste, &(struct options){ 0 }, &triage, &diag);
	REQUIRE(!err || diag.text[0]);
	for (size_t i = 0; !err && i < triage.runs.n; i++)
		check_scenario(&arena, &triage.runs.v[i]);
	arena_free(&arena);
	return 0;
}
