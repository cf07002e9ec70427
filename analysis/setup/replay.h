/* Makes a workload of the intervals that perf stat counted in a real program. */
#ifndef PMUSIM_ANALYSIS_SETUP_REPLAY_H
#define PMUSIM_ANALYSIS_SETUP_REPLAY_H

#include "analysis/setup/intervals.h"
#include "core/events/catalog.h"

/* One phase for each interval; there must be a row. `notes` hears of events that are left out. */
int replay_workload(struct arena *arena, struct catalog *catalog, const interval_rows *rows,
		    const struct node **out, strings *notes, struct diag *diag);

#endif
