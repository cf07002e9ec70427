/* The timer heap and the hash table, against plain arrays. */
#include "core/base/hashtable.h"
#include "core/base/number.h"
#include "sim/kernel/timer.h"
#include "tests/support/support.h"

enum { ITEMS = 60, STEPS = 3000 };

static void timers_come_by_time_and_then_as_they_were_set(void **state)
{
	struct sim_timer all[ITEMS] = { { 0 } };
	struct timers timers = { 0 };
	int set_at[ITEMS] = { 0 };
	uint64_t seed = 1;

	(void)state;
	for (int step = 1; step <= STEPS; step++) {
		const size_t chosen = timers.first && step % 3 == 0 ? (size_t)(timers.first - all)
								    : random_below(&seed, ITEMS);
		const uint64_t due = random_below(&seed, 4) ? random_below(&seed, 10) : NO_DEADLINE;
		const struct sim_timer *first = NULL;

		timer_set(&timers, &all[chosen], due);
		set_at[chosen] = due == NO_DEADLINE ? 0 : step;
		for (size_t i = 0; i < ITEMS; i++)
			if (set_at[i] &&
			    (!first || all[i].due_ns < first->due_ns ||
			     (all[i].due_ns == first->due_ns && set_at[i] < set_at[first - all])))
				first = &all[i];
		assert_ptr_equal(timers.first, first);
		assert_int_equal(timers_next(&timers), first ? first->due_ns : NO_DEADLINE);
	}
}

/* Few hashes, so that items collide and runs of slots wrap. */
static uint64_t hash_of(size_t item)
{
	return hash_mix(item % 17);
}

static void a_table_finds_what_it_holds_and_nothing_else(void **state)
{
	struct hashtable table = { 0 };
	bool held[ITEMS] = { false };
	uint64_t seed = 2;

	(void)state;
	for (int step = 0; step < STEPS; step++) {
		const size_t chosen = random_below(&seed, ITEMS);

		if (held[chosen])
			hashtable_remove(&table, hash_of(chosen), &held[chosen]);
		else
			assert_ok(hashtable_add(&table, hash_of(chosen), &held[chosen]), NULL);
		held[chosen] = !held[chosen];
		for (size_t i = 0; i < ITEMS; i++) {
			int found = 0;

			FOR_EACH_WITH_HASH(const bool, item, &table, hash_of(i))
				found += item == &held[i];
			assert_int_equal(found, held[i]);
		}
	}
	hashtable_free(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timers_come_by_time_and_then_as_they_were_set),
		cmocka_unit_test(a_table_finds_what_it_holds_and_nothing_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
