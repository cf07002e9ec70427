#include "sim/kernel/handle.h"

#include <stdlib.h>

enum { FIRST_ROOM = 16 };

int handle_reserve(struct handles *handles)
{
	if (handles->nr_open == handles->n)
		handles->first_free = handles->n;
	while (handles->first_free < handles->n && handles->slots[handles->first_free].object)
		handles->first_free++;
	if (handles->first_free == handles->room) {
		const size_t room = MAX(2 * handles->room, FIRST_ROOM);
		struct handle *grown = realloc(handles->slots, room * sizeof(*grown));

		if (!grown)
			return -ENOMEM;
		handles->slots = grown;
		handles->room = room;
	}
	return (int)handles->first_free;
}

void handle_fill(struct handles *handles, int handle, struct handle content)
{
	handles->slots[handle] = content;
	handles->n = MAX(handles->n, (size_t)handle + 1);
	handles->nr_open++;
}

void handle_release(struct handles *handles, int handle)
{
	handles->slots[handle].object = NULL;
	handles->nr_open--;
	handles->first_free = MIN(handles->first_free, (size_t)handle);
}

void handles_free(struct handles *handles)
{
	free(handles->slots);
}

static void *object_of(const struct handles *handles, int handle, bool shared)
{
	return handle >= 0 && (size_t)handle < handles->n && handles->slots[handle].shared == shared
		       ? handles->slots[handle].object
		       : NULL;
}

struct sim_event *handle_event(const struct handles *handles, int handle)
{
	return object_of(handles, handle, false);
}

struct follower *handle_follower(const struct handles *handles, int handle)
{
	return object_of(handles, handle, true);
}
