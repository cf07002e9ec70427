/* A triaged report as text or JSON. */
#ifndef PMUSIM_CLI_PRINT_TRIAGE_H
#define PMUSIM_CLI_PRINT_TRIAGE_H

#include "harness/triage/triage.h"

#include <stdio.h>

int triage_print(struct arena *arena, FILE *out, const struct triage *triage, bool colour);
int triage_print_json(struct arena *arena, FILE *out, const struct triage *triage);

#endif
