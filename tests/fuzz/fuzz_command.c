/* Command lines of perf stat, from the shell's quoting to the request. */
#include "core/base/quote.h"
#include "core/count/request.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_quoting(struct arena *arena, const char *line)
{
	strings words = { 0 }, again = { 0 };
	struct diag diag = { 0 };

	if (split_command(arena, line, NOWHERE, &words, &diag))
		return;
	REQUIRE(!split_command(arena, quote_command(arena, words.v, words.n), NOWHERE, &again,
			       &diag));
	REQUIRE(again.n == words.n);
	for (size_t i = 0; i < words.n; i++)
		REQUIRE(strcmp(words.v[i], again.v[i]) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct request request;
	const char *line = fuzz_text(&arena, data, size);

	check_quoting(&arena, line);
	if (request_parse_line(&arena, line, (struct place){ "line", 1, 1 }, &request, &diag))
		REQUIRE(diag.text[0]);
	arena_free(&arena);
	return 0;
}
