/* Sums over the whole numbers under a line, in logarithmic time. They wrap at 2^128. */
#ifndef PMUSIM_SIM_WORKLOAD_FLOOR_SUMS_H
#define PMUSIM_SIM_WORKLOAD_FLOOR_SUMS_H

#include "core/base/number.h"

/* With q = (a k + b) / c rounded down, for k from 0 to n - 1: */
struct floor_sums {
	uint128 plain; /* q */
	uint128 weighted; /* k q */
	uint128 triangles; /* q (q + 1) / 2 */
};

/* The greatest q must be below 2^64. */
struct floor_sums floor_sums(uint64_t a, uint64_t b, uint64_t c, uint64_t n);

static inline uint128 triangle(uint64_t n)
{
	return (uint128)n * ((uint128)n + 1) / 2;
}

#endif
