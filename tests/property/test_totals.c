/* For any readings that a kernel could give, a row's totals are exact or come with a warning. */
#include "tests/support/scripted.h"

#include <string.h>

enum { SEEDS = 150, CPUS = 16, LIMBS = 6 };

/* A number of 192 bits, worked out by other means than the engine's. */
struct wide {
	uint32_t limbs[LIMBS];
};

static void wide_add(struct wide *sum, const struct wide *more)
{
	uint64_t carry = 0;

	for (size_t i = 0; i < LIMBS; i++, carry >>= 32) {
		carry += (uint64_t)sum->limbs[i] + more->limbs[i];
		sum->limbs[i] = (uint32_t)carry;
	}
}

static struct wide widen(uint128 value)
{
	struct wide out = { 0 };

	for (size_t i = 0; value; i++, value >>= 32)
		out.limbs[i] = (uint32_t)value;
	return out;
}

/* By doubling and adding, and then long division, a bit at a time. */
static struct wide wide_scale(const struct reading *r)
{
	struct wide product = widen(r->running_ns / 2), step = widen(r->count), quotient = { 0 };
	uint128 rest = 0;

	for (int bit = 0; bit < 64; bit++) {
		const struct wide same = step;

		if (r->enabled_ns & BIT(bit))
			wide_add(&product, &step);
		wide_add(&step, &same);
	}
	for (int bit = 32 * LIMBS; r->running_ns && bit-- > 0;) {
		rest = 2 * rest + (product.limbs[bit / 32] >> bit % 32 & 1);
		if (rest >= r->running_ns) {
			rest -= r->running_ns;
			quotient.limbs[bit / 32] |= UINT32_C(1) << bit % 32;
		}
	}
	return quotient;
}

/* Mostly at the edges of 64 bits. */
static uint64_t extreme(uint64_t *seed)
{
	const uint64_t near = random_below(seed, 3);

	switch (random_below(seed, 5)) {
	case 0:
		return near;
	case 1:
		return UINT64_MAX - near;
	case 2:
		return MAX_DURATION_NS - near;
	case 3:
		return BIT(random_below(seed, 64)) - near / 2;
	default:
		return hash_mix(*seed);
	}
}

static struct reading from_table(const struct scripted *s, const struct open_call *call)
{
	return ((const struct reading *)s->data)[call->cpu];
}

static bool equals(uint128 total, const struct wide *expected)
{
	const struct wide own = widen(total);

	return memcmp(&own, expected, sizeof(own)) == 0;
}

static void totals_are_exact_or_warned_about(void **state)
{
	size_t warned = 0, above_64_bits = 0;

	(void)state;
	for (uint64_t first = 0; first < SEEDS; first++) {
		struct wide value = { 0 }, enabled = { 0 }, running = { 0 };
		struct reading readings[CPUS];
		struct scripted s = { .reading = from_table, .data = readings };
		uint64_t seed = first;

		for (size_t cpu = 0; cpu < CPUS; cpu++) {
			const uint64_t count = extreme(&seed), a = extreme(&seed),
				       b = extreme(&seed);

			readings[cpu] = (struct reading){ count, MAX(a, b), MIN(a, b) };
			if (first % 10 == 0 && cpu < 2) /* the most that scaling can give */
				readings[cpu] = (struct reading){ UINT64_MAX, UINT64_MAX, 1 };
			const struct wide parts[] = { wide_scale(&readings[cpu]),
						      widen(readings[cpu].enabled_ns),
						      widen(readings[cpu].running_ns) };

			wide_add(&value, &parts[0]);
			wide_add(&enabled, &parts[1]);
			wide_add(&running, &parts[2]);
		}
		scripted_run(&s, "amd-zen2 --set sockets=1 --set cores=8 --set threads=2",
			     first % 3 ? "-a -e r1" : "-a -e r1 -I 10 --interval-count 1");
		const struct cell *cell = &s.cells.v[0];
		const strings *warnings = &s.selection.list.warnings;

		if (!equals(cell->enabled_ns, &enabled) || !equals(cell->running_ns, &running) ||
		    equals(cell->value, &value) == (warnings->n > 0))
			fail_msg("seed %d", (int)first);
		if (warnings->n)
			assert_contains(warnings->v[0], "overflow: the scaled count of r1");
		warned += warnings->n;
		above_64_bits += !warnings->n && cell->value > UINT64_MAX;
		scripted_free(&s);
	}
	assert_true(warned >= SEEDS / 10 && above_64_bits >= SEEDS / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(totals_are_exact_or_warned_about) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
