/* Rings that the backend maps for its caller. A program's own are in sim/syscall.h. */
#ifndef PMUSIM_SIM_KERNEL_MMAP_H
#define PMUSIM_SIM_KERNEL_MMAP_H

#include "sim/kernel/state.h"

/* The ring that a sampling event opens with. It grows, and even an inherited event may have it. */
int event_map_default(struct sim *sim, int handle);

/* As the backend's `map`. */
int event_map_own(struct sim *sim, int handle, int data_pages);

#endif
