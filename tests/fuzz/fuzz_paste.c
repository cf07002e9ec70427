/* The reader of pasted reports. A replay takes a thousand times as long, and has its own target. */
#include "harness/triage/paste.h"
#include "tests/fuzz/fuzz.h"

static void check_calls(const struct told_run *run)
{
	for (size_t i = 0; i < run->calls.n; i++) {
		const struct told_call *call = &run->calls.v[i];

		REQUIRE(call->task < run->nr_tasks || !call->task);
		REQUIRE(call->target == NO_CALL ||
			(call->target < i && run->calls.v[call->target].verb == TOLD_OPEN));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct paste paste = { 0 };
	const int err = paste_read(&arena, "report", (const char *)data, size, &paste, &diag);

	REQUIRE(!err || diag.text[0]);
	for (size_t i = 0; !err && i < paste.runs.n; i++)
		check_calls(&paste.runs.v[i]);
	arena_free(&arena);
	return 0;
}
