/* Tells the user at once, and once only, of each limit that the program meets. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_LIMITS_H
#define PMUSIM_HARNESS_EXEC_TRAP_LIMITS_H

#include "core/base/map.h"

struct limits {
	void (*say)(const char *line);
	struct arena arena;
	struct map said;
};

void limits_meet(struct limits *limits, const char *line);

#endif
