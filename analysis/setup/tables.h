/* Where perf's event and metric tables are. */
#ifndef PMUSIM_ANALYSIS_SETUP_TABLES_H
#define PMUSIM_ANALYSIS_SETUP_TABLES_H

#include "core/base/options.h"

/*
 * --events-dir, else $PMUSIM_EVENTS_DIR, else the first that has them of the user's data folder
 * and the installation's. NULL if there are none, or if the option or the variable is empty.
 */
const char *tables_find(struct arena *arena, const struct options *options);

#endif
