/*
 * The pinned map in which all clients meet, perf too. Its key is a whole attr, and its value says
 * where that attr's leader is. Private to this folder.
 */
#ifndef PMUSIM_HOST_BPERF_ATTR_MAP_H
#define PMUSIM_HOST_BPERF_ATTR_MAP_H

#include "core/abi/abi.h"
#include "core/base/diag.h"

struct attr_map {
	const char *path;
	int fd; /* -1 until it is opened */
	uint32_t key_size, entries;
};

/* Descriptors, or -1. The leader lives while some client holds its link. */
struct leader {
	int link, program, slice;
};

#define NO_LEADER ((struct leader){ -1, -1, -1 })

/* Opens the map, or makes and pins it, and takes the lock that all clients share. */
int attr_map_lock(struct attr_map *map, struct diag *diag);
void attr_map_unlock(const struct attr_map *map);

/* Returns 1 if the attr has a leader that is alive, else 0. */
int attr_map_find(const struct attr_map *map, const struct perf_event_attr *attr,
		  struct leader *leader, struct diag *diag);

/* Clears stale entries if the map is full. */
int attr_map_enter(const struct attr_map *map, const struct perf_event_attr *attr,
		   const struct leader *leader, struct diag *diag);

void leader_close(struct leader *leader);

#endif
