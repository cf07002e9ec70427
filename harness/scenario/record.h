/* Writes a scenario again, with what a backend answered as its expectations. */
#ifndef PMUSIM_HARNESS_SCENARIO_RECORD_H
#define PMUSIM_HARNESS_SCENARIO_RECORD_H

#include "harness/scenario/play.h"

/* How far a replay may be from what was seen: timers are late, and tasks preempted. */
uint64_t record_time_slack(const struct play *play, const struct reading *reading);
double record_share_slack(const struct play *play, const struct reading *reading);

/*
 * `machine` is the YAML value of the `machine` key, or NULL for none. Counts are left out, since a
 * simulator's are synthetic; so are steps that could not be played.
 */
void record_write(struct text *out, const struct play *play, const char *machine);

/* A machine file as such a value, so that a recording stands alone. */
const char *record_inline_machine(struct arena *arena, const char *file_text);

#endif
