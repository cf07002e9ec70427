/* perf stat's output. */
#ifndef PMUSIM_CLI_PRINT_PRINT_H
#define PMUSIM_CLI_PRINT_PRINT_H

#include "core/count/report.h"

#include <stdio.h>

/* As a table, CSV or JSON, by the request. Colour is for thresholds. */
int report_print(FILE *out, const struct report *report, bool colour);

#endif
