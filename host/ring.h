/* The mapped rings of events. Private to this folder. */
#ifndef PMUSIM_HOST_RING_H
#define PMUSIM_HOST_RING_H

#include "core/abi/abi.h"

/* Within the 512 KiB that any user may lock. */
enum { RING_PAGE_BYTES = 4096, DEFAULT_RING_PAGES = 64 };

struct ring {
	struct perf_event_mmap_page *page; /* NULL if nothing is mapped */
	size_t length;
};

struct rings {
	struct arena *arena;
	VEC(struct ring) of_fd;
};

int ring_map(struct rings *rings, int fd, int data_pages);
void ring_unmap(struct rings *rings, int fd);
int ring_take(const struct rings *rings, int fd, void *buffer, size_t size);

#endif
