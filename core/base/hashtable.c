#include "core/base/hashtable.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_ROOM = 16 };

struct hashtable_slot {
	uint64_t hash;
	void *item;
};

static size_t after(const struct hashtable *table, uint64_t position, size_t steps)
{
	return (size_t)(position + steps) & (table->room - 1);
}

static void put(struct hashtable *table, struct hashtable_slot slot)
{
	size_t i = after(table, slot.hash, 0);

	while (table->slots[i].item)
		i = after(table, i, 1);
	table->slots[i] = slot;
}

int hashtable_add(struct hashtable *table, uint64_t hash, void *item)
{
	if (2 * table->n >= table->room) {
		struct hashtable grown = { .n = table->n,
					   .room = MAX(2 * table->room, FIRST_ROOM) };

		grown.slots = calloc(grown.room, sizeof(*grown.slots));
		if (!grown.slots)
			return -ENOMEM;
		for (size_t i = 0; i < table->room; i++)
			if (table->slots[i].item)
				put(&grown, table->slots[i]);
		free(table->slots);
		*table = grown;
	}
	put(table, (struct hashtable_slot){ hash, item });
	table->n++;
	return 0;
}

/* What follows the gap is put in again, since a search stops at a gap. */
void hashtable_remove(struct hashtable *table, uint64_t hash, const void *item)
{
	size_t i = after(table, hash, 0);

	while (table->slots[i].item != item)
		i = after(table, i, 1);
	table->slots[i].item = NULL;
	table->n--;
	for (i = after(table, i, 1); table->slots[i].item; i = after(table, i, 1)) {
		const struct hashtable_slot moved = table->slots[i];

		table->slots[i].item = NULL;
		put(table, moved);
	}
}

void hashtable_free(struct hashtable *table)
{
	free(table->slots);
	*table = (struct hashtable){ 0 };
}

void *hashtable_next(const struct hashtable *table, uint64_t hash, size_t *probe)
{
	while (table->room) {
		const struct hashtable_slot *slot = &table->slots[after(table, hash, (*probe)++)];

		if (!slot->item || slot->hash == hash)
			return slot->item;
	}
	return NULL;
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
	uint64_t hash = size;

	for (size_t done = 0; done < size; done += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)bytes + done, MIN(sizeof(word), size - done));
		hash = (hash ^ word ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15);
	}
	return hash_mix(hash);
}
