/* Pointers, found by a hash that the caller works out. A zeroed table is empty and ready. */
#ifndef PMUSIM_CORE_BASE_HASHTABLE_H
#define PMUSIM_CORE_BASE_HASHTABLE_H

#include "core/base/map.h"

struct hashtable {
	struct hashtable_slot *slots;
	size_t n, room;
};

int hashtable_add(struct hashtable *table, uint64_t hash, void *item);

/* The item must be there. */
void hashtable_remove(struct hashtable *table, uint64_t hash, const void *item);
void hashtable_free(struct hashtable *table);

/* The next item with this hash, or NULL. `*probe` starts at 0. */
void *hashtable_next(const struct hashtable *table, uint64_t hash, size_t *probe);

/* Items that differ may have one hash, so the body compares them with what it looks for. */
#define FOR_EACH_WITH_HASH(type, item, table, hash) \
	for (size_t item##_probe = 0, item##_once = 1; item##_once; item##_once = 0) \
		for (type * item; ((item) = hashtable_next((table), (hash), &item##_probe));)

uint64_t hash_bytes(const void *bytes, size_t size);

static inline uint64_t hash_pointer(uint64_t hash, const void *pointer)
{
	return hash_mix(hash ^ (uintptr_t)pointer);
}

#endif
