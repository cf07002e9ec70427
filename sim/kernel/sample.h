/* Sample records, in the kernel's layout. */
#ifndef PMUSIM_SIM_KERNEL_SAMPLE_H
#define PMUSIM_SIM_KERNEL_SAMPLE_H

#include "sim/kernel/record.h"

struct overflow {
	struct record_source source;
	uint64_t period, address;
	struct sample_facts facts;
};

/* Fills in the facts. Returns false if the event leaves out where the task is. */
bool sample_locate(const struct sim *sim, struct overflow *overflow,
		   const struct occurrence *occurrence);

/* As record_emit(). */
bool sample_write(struct sim *sim, const struct overflow *overflow);

#endif
