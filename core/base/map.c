#include "core/base/map.h"

#include <string.h>
#include <strings.h>

struct map_entry {
	const char *key;
	size_t value;
};

uint64_t hash_mix(uint64_t value)
{
	value += UINT64_C(0x9e3779b97f4a7c15);
	value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
	return value ^ (value >> 31);
}

uint32_t random_below(uint64_t *state, size_t bound)
{
	*state = hash_mix(*state);
	return (uint32_t)(((*state >> 32) * bound) >> 32);
}

static struct map_entry *slot_of(const struct map *map, const char *key)
{
	uint64_t hash = 0;

	for (const char *c = key; *c; c++)
		hash = hash * 131 + (uint64_t)(*c | 0x20);
	for (hash = hash_mix(hash);; hash++) {
		struct map_entry *entry = &map->entries[hash & (map->room - 1)];

		if (!entry->key || (map->ignore_case ? strcasecmp : strcmp)(entry->key, key) == 0)
			return entry;
	}
}

bool map_get(const struct map *map, const char *key, size_t *value)
{
	const struct map_entry *entry = map->room ? slot_of(map, key) : NULL;

	if (!entry || !entry->key)
		return false;
	if (value)
		*value = entry->value;
	return true;
}

int map_put(struct arena *arena, struct map *map, const char *key, size_t value)
{
	if (2 * map->n >= map->room) {
		struct map grown = *map;

		grown.room = map->room ? 2 * map->room : 16;
		ALLOC(arena, grown.entries, grown.room);
		for (size_t i = 0; i < map->room; i++)
			if (map->entries[i].key)
				*slot_of(&grown, map->entries[i].key) = map->entries[i];
		*map = grown;
	}
	struct map_entry *entry = slot_of(map, key);

	map->n += !entry->key;
	*entry = (struct map_entry){ key, value };
	return 0;
}
