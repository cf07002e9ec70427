/* Pictures of who is on each counter. */
#ifndef PMUSIM_CLI_PRINT_TIMELINE_H
#define PMUSIM_CLI_PRINT_TIMELINE_H

#include "analysis/explain/timeline.h"

#include <stdio.h>

void timeline_print(struct arena *arena, FILE *out, const struct timeline *timeline, bool colour);
void timelines_write_svg(struct arena *arena, FILE *out, const struct timeline *timelines,
			 size_t count);

#endif
