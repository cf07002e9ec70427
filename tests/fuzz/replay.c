/* Stands in for libFuzzer: gives a target each file that is named. */
#include "core/base/file.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	REQUIRE(argc > 1);
	for (int i = 1; i < argc; i++) {
		struct arena arena = { 0 };
		struct diag diag;
		const char *bytes;
		size_t length = 0;

		fprintf(stderr, "%s\n", argv[i]);
		REQUIRE(file_read(&arena, argv[i], &bytes, &length, &diag) == 0);
		LLVMFuzzerTestOneInput((const uint8_t *)bytes, length);
		arena_free(&arena);
	}
	return 0;
}
