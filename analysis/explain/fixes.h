/* The search for changes that make every event count. */
#ifndef PMUSIM_ANALYSIS_EXPLAIN_FIXES_H
#define PMUSIM_ANALYSIS_EXPLAIN_FIXES_H

#include "analysis/explain/assess.h"
#include "analysis/explain/explain.h"

/* Tries changes to the command line on the simulator, and appends those that work. */
int fixes_find(struct arena *arena, struct model *model, const struct assessment *original,
	       struct explanation *out);

/* Whether a run with some change is a fix for the original. */
bool fix_works(const struct assessment *original, const struct assessment *changed);

/* Appends the fix of running another kernel, if it works. `onward`: every later one does too. */
int fixes_add_kernel(struct arena *arena, struct model *model, const struct assessment *original,
		     const char *release, bool onward, struct explanation *out);

#endif
