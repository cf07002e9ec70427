#include "sim/place.h"

#include <string.h>

enum { MAX_BACKTRACK_POINTS = 2 };

/* The events of one attempt, with the counters that each may use in it. */
struct attempt {
	size_t count;
	struct hw_event *claims[MAX_COUNTERS];
	uint64_t allowed[MAX_COUNTERS];
	int16_t chosen[MAX_COUNTERS];
	int most_general;
};

static uint64_t footprint(const struct hw_event *claim, int counter)
{
	return (claim->pair && counter < FIRST_FIXED_COUNTER ? UINT64_C(3) : UINT64_C(1))
	       << counter;
}

uint64_t claim_footprint(const struct hw_event *claim)
{
	return claim->counter < 0 ? 0 : footprint(claim, claim->counter);
}

/* Fixed counters before general ones, lowest first. */
static int first_free(const struct hw_event *claim, uint64_t allowed, uint64_t used)
{
	uint64_t usable = allowed & ~used;

	if (usable > GENERAL_COUNTERS)
		return __builtin_ctzll(usable & ~GENERAL_COUNTERS);
	if (claim->pair)
		usable &= ~used >> 1;
	return usable ? __builtin_ctzll(usable) : NO_COUNTER;
}

/* Linux 6.12, x86_schedule_events(): nothing moves if every event can have its last counter. */
static bool keep_last_counters(struct attempt *a)
{
	uint64_t used = 0;

	for (size_t i = 0; i < a->count; i++) {
		const int16_t last = a->claims[i]->last_counter;

		if (last < 0 || !(a->allowed[i] & BIT(last)) ||
		    used & footprint(a->claims[i], last))
			return false;
		used |= footprint(a->claims[i], last);
		a->chosen[i] = last;
	}
	return true;
}

static void order_by_choice(const struct attempt *a, uint8_t *order)
{
	int weights[MAX_COUNTERS];

	for (size_t i = 0; i < a->count; i++) {
		const int weight = __builtin_popcountll(a->allowed[i]);
		size_t j = i;

		for (; j > 0 && weights[j - 1] > weight; j--) {
			order[j] = order[j - 1];
			weights[j] = weights[j - 1];
		}
		order[j] = (uint8_t)i;
		weights[j] = weight;
	}
}

/*
 * Linux 6.12, perf_assign_events(): the event with the fewest choices goes first, and a choice is
 * final unless its constraint is marked as overlapping. So it can miss a placement that exists.
 */
static bool assign_greedily(struct attempt *a)
{
	struct progress {
		size_t done;
		uint64_t used, tried;
		int general;
	} now = { 0 }, saved[MAX_BACKTRACK_POINTS];
	uint8_t order[MAX_COUNTERS];
	size_t points = 0;

	order_by_choice(a, order);
	while (now.done < a->count) {
		const size_t i = order[now.done];
		const int counter = first_free(a->claims[i], a->allowed[i] & ~now.tried, now.used);
		const bool general = counter < FIRST_FIXED_COUNTER;

		if (counter < 0 || (general && now.general >= a->most_general)) {
			if (!points)
				return false;
			now = saved[--points];
			continue;
		}
		if (a->claims[i]->overlap && points < MAX_BACKTRACK_POINTS) {
			saved[points] = now;
			saved[points++].tried |= BIT(counter);
		}
		a->chosen[i] = (int16_t)counter;
		now = (struct progress){ now.done + 1, now.used | footprint(a->claims[i], counter),
					 0, now.general + general };
	}
	return true;
}

/* Arm and AMD's uncore never move an event: each newcomer takes the first counter that is free. */
static bool assign_in_order(struct attempt *a, size_t settled)
{
	uint64_t used = 0;

	for (size_t i = 0; i < a->count; i++) {
		const int counter = i < settled ? a->claims[i]->counter
						: first_free(a->claims[i], a->allowed[i], used);

		if (counter < 0)
			return false;
		a->chosen[i] = (int16_t)counter;
		used |= footprint(a->claims[i], counter);
	}
	return true;
}

bool claims_clash(const struct hw_event *on, const struct hw_event *newcomer, int index)
{
	if (index == BRANCH_FILTER_REGISTER)
		return on->branch_filter && newcomer->branch_filter &&
		       on->branch_filter != newcomer->branch_filter;
	return on->register_index == index && on->register_value != newcomer->register_value;
}

static bool register_is_free(const struct attempt *a, size_t i, int index)
{
	for (size_t other = 0; other < i; other++)
		if (claims_clash(a->claims[other], a->claims[i], index))
			return false;
	return true;
}

/* An offcore event that moves to the other register stays there, even if its group then fails. */
static bool take_registers(struct attempt *a, size_t settled)
{
	for (size_t i = settled; i < a->count; i++) {
		struct hw_event *claim = a->claims[i];
		const int16_t own = claim->register_index;

		if (own != NO_REGISTER && !register_is_free(a, i, own)) {
			if (!register_is_free(a, i, claim->alternate_register))
				return false;
			claim->register_index = claim->alternate_register;
			claim->alternate_register = own;
		}
		if (claim->branch_filter && !register_is_free(a, i, BRANCH_FILTER_REGISTER))
			return false;
	}
	return true;
}

/*
 * Linux 6.12, intel_get_excl_constraints(): some events corrupt the same counter of the other
 * thread. While one is about, each thread gets half the general counters. Returns whether it is.
 */
static bool avoid_sibling(const struct bank *bank, struct attempt *a)
{
	bool present = bank->sibling_corrupting;

	for (size_t i = 0; i < a->count; i++) {
		a->allowed[i] &= ~(a->claims[i]->corrupts_sibling ? bank->sibling_used
								  : bank->sibling_corrupting);
		present |= a->claims[i]->corrupts_sibling;
	}
	if (present)
		a->most_general /= 2;
	return present;
}

static void allow_all(const struct bank *bank, struct attempt *a)
{
	a->most_general = bank->pmu->counters;
	for (size_t i = 0; i < a->count; i++)
		a->allowed[i] = a->claims[i]->counters;
}

static enum obstacle assign(const struct bank *bank, struct attempt *a)
{
	allow_all(bank, a);
	if (bank->pmu->driver == DRIVER_ARM || bank->pmu->driver == DRIVER_UNCORE_AMD)
		return assign_in_order(a, bank->count) ? OBSTACLE_NONE : OBSTACLE_COUNTERS;
	const bool restricted = !bank->validating && avoid_sibling(bank, a);

	if (keep_last_counters(a) || assign_greedily(a))
		return OBSTACLE_NONE;
	allow_all(bank, a);
	return restricted && assign_greedily(a) ? OBSTACLE_SIBLING : OBSTACLE_COUNTERS;
}

enum obstacle bank_add(struct bank *bank, struct hw_event *const *claims, size_t count)
{
	struct attempt a;

	if (!count)
		return OBSTACLE_NONE;
	if (count > MAX_COUNTERS - bank->count)
		return OBSTACLE_COUNTERS;
	a.count = bank->count + count;
	for (size_t i = 0; i < a.count; i++)
		a.claims[i] = i < bank->count ? bank->on[i] : claims[i - bank->count];
	const enum obstacle obstacle =
		take_registers(&a, bank->count) ? assign(bank, &a) : OBSTACLE_REGISTER;

	if (obstacle)
		return obstacle;
	for (size_t i = 0; i < a.count; i++) {
		bank->on[i] = a.claims[i];
		bank->on[i]->counter = a.chosen[i];
	}
	bank->count = a.count;
	return OBSTACLE_NONE;
}

void bank_remove(struct bank *bank, const struct hw_event *claim)
{
	size_t kept = 0;

	for (size_t i = 0; i < bank->count; i++) {
		if (bank->on[i] == claim)
			bank->on[i]->counter = NO_COUNTER;
		else
			bank->on[kept++] = bank->on[i];
	}
	bank->count = kept;
}

void trial_init(struct trial *trial, const struct pmu *pmu, bool validating)
{
	trial->bank.pmu = pmu;
	trial->bank.validating = validating;
	trial->bank.sibling_used = trial->bank.sibling_corrupting = 0;
	trial->bank.count = 0;
}

enum obstacle trial_add(struct trial *trial, const struct hw_event *const *claims, size_t count)
{
	struct hw_event *copies[MAX_COUNTERS];

	if (count > MAX_COUNTERS - trial->bank.count)
		return OBSTACLE_COUNTERS;
	for (size_t i = 0; i < count; i++) {
		copies[i] = &trial->copies[trial->bank.count + i];
		*copies[i] = *claims[i];
	}
	return bank_add(&trial->bank, copies, count);
}

void mask_survey_add(struct mask_survey *survey, const struct pmu *pmu,
		     const struct hw_event *claim)
{
	const uint64_t all = BIT(pmu->counters) - 1, general = claim->counters & GENERAL_COUNTERS;

	survey->pairs |= claim->pair;
	survey->irregular |= claim->corrupts_sibling ||
			     (claim->pair && general != (all >> 1 & UINT64_C(0x55555555)));
	if (claim->pair || !general || general == all)
		return;
	survey->irregular |= general != claim->counters || survey->count == MAX_COUNTERS;
	for (size_t i = 0; i < survey->count; i++) {
		const uint64_t shared = survey->masks[i] & general;

		if (survey->masks[i] == general)
			return;
		survey->irregular |= shared && shared != general && shared != survey->masks[i];
	}
	if (!survey->irregular)
		survey->masks[survey->count++] = general;
}

/*
 * Where any two sets of allowed counters are nested or apart, the greedy search finds a placement
 * whenever one exists. Keeping the last counters then never rescues a group.
 */
bool mask_survey_history_matters(const struct mask_survey *survey, const struct pmu *pmu)
{
	const bool keeps_counters = pmu->driver == DRIVER_X86 || pmu->driver == DRIVER_UNCORE;

	return keeps_counters && (survey->irregular || (survey->pairs && survey->count));
}

static bool augment(const struct hw_event *const *claims, size_t i, int *holders, uint64_t *visited)
{
	while (claims[i]->counters & ~*visited) {
		const int counter = __builtin_ctzll(claims[i]->counters & ~*visited);

		*visited |= BIT(counter);
		if (holders[counter] < 0 ||
		    augment(claims, (size_t)holders[counter], holders, visited)) {
			holders[counter] = (int)i;
			return true;
		}
	}
	return false;
}

bool matching_exists(const struct hw_event *const *claims, size_t count)
{
	int holders[MAX_COUNTERS];

	memset(holders, -1, sizeof(holders));
	for (size_t i = 0; i < count; i++) {
		uint64_t visited = 0;

		if (!augment(claims, i, holders, &visited))
			return false;
	}
	return true;
}
