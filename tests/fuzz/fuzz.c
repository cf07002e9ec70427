#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_abort(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
	abort();
}

const char *fuzz_text(struct arena *arena, const uint8_t *data, size_t size)
{
	return size ? arena_strndup(arena, (const char *)data, strnlen((const char *)data, size))
		    : "";
}
