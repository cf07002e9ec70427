/* A plan as text or JSON. */
#ifndef PMUSIM_CLI_PRINT_PLAN_H
#define PMUSIM_CLI_PRINT_PLAN_H

#include "analysis/plan/plan.h"

#include <stdio.h>

/* What is known about the list, or why there is none. */
void plan_print_summary(struct arena *arena, FILE *out, const struct plan *plan);
void plan_print_json(struct arena *arena, FILE *out, const struct plan *plan);

#endif
