#include "harness/exec/trap/limits.h"

void limits_meet(struct limits *limits, const char *line)
{
	size_t unused;

	if (map_get(&limits->said, line, &unused))
		return;
	map_put(&limits->arena, &limits->said, arena_strdup(&limits->arena, line), 0);
	limits->say(line);
}
