/* What the fuzz targets share. */
#ifndef PMUSIM_TESTS_FUZZ_FUZZ_H
#define PMUSIM_TESTS_FUZZ_FUZZ_H

#include "core/base/arena.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which a fuzzer reports as a finding, unless the condition holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_abort(const char *condition, const char *file, int line);

/* The input up to its first NUL. */
const char *fuzz_text(struct arena *arena, const uint8_t *data, size_t size);

#endif
