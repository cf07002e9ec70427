/*
 * Lays one file or setting over the tree so far, and carries out the keys that only steer that:
 * a PMU's `extends`, `KEY+`, `with_rule`, `without_rule` and `needs`. Private to this folder.
 */
#ifndef PMUSIM_CORE_MACHINE_OVERLAY_H
#define PMUSIM_CORE_MACHINE_OVERLAY_H

#include "core/machine/files.h"

struct overlay {
	struct file_reader *files; /* its arena and diag serve here too */
	const struct kernel_config *kernel;
	const struct node *root; /* NULL before the first layer */
};

int overlay_add(struct overlay *overlay, const struct node *layer);

/* After the last layer: drops what needs a rule that is off, and gives PMUs their defaults. */
int overlay_finish(struct overlay *overlay);

/* Refuses a word that is no key of a PMU, with the likely one. */
int overlay_check_pmu_key(struct arena *arena, const char *key, const char *what,
			  struct place place, struct diag *diag);

#endif
