/* Programs that only start another, such as sudo and taskset, and where they put it. */
#ifndef PMUSIM_CORE_COUNT_WRAPPERS_H
#define PMUSIM_CORE_COUNT_WRAPPERS_H

#include "core/base/arena.h"

/* Each is -1 unless a wrapper names it. Of several, it is the lowest. */
struct placement {
	int cpu, node;
};

/*
 * Returns the number of words before the program that is finally run, and notes where they put
 * it. `words` ends with NULL. A wrapper with nothing to run is itself the program.
 */
size_t wrappers_skip(const char *const *words, struct placement *placement);

/* The same for what stands before perf itself, which may also be a prompt or a time limit. */
size_t wrappers_skip_to_perf(const char *const *words, struct placement *placement);

/* "perf", with any folder, or with a version as in "perf_6.1". */
bool word_is_perf(const char *word);

#endif
