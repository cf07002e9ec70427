/* The built-in machine for a CPU's model name. */
#ifndef PMUSIM_HARNESS_TRIAGE_CPU_NAMES_H
#define PMUSIM_HARNESS_TRIAGE_CPU_NAMES_H

#include "core/base/arena.h"

/*
 * `words` are in lower case, split at all but letters and digits, as {"i7", "8650u"}. Returns how
 * many of them name a model, or 0. `machine` is then NULL for one that no built-in machine covers.
 */
size_t cpu_model_at(const char *const *words, size_t count, const char **machine);

#endif
