/* A hash table from strings to numbers, in an arena. It keeps the keys' pointers. */
#ifndef PMUSIM_CORE_BASE_MAP_H
#define PMUSIM_CORE_BASE_MAP_H

#include "core/base/arena.h"

struct map {
	struct map_entry *entries;
	size_t n, room;
	bool ignore_case;
};

bool map_get(const struct map *map, const char *key, size_t *value);
int map_put(struct arena *arena, struct map *map, const char *key, size_t value);

/* A well-mixed function of its argument (SplitMix64), for hashes and seeded choices. */
uint64_t hash_mix(uint64_t value);

/* The next number below `bound` of the sequence that `*state` seeds. */
uint32_t random_below(uint64_t *state, size_t bound);

#endif
