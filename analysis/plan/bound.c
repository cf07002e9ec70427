/*
 * Lower bounds on the number of groups. They rest on what is conceivable, not on what the kernel's
 * greedy placement finds, so they hold for every order of a group's events.
 */
#include "analysis/plan/bound.h"

#include <string.h>

enum { MAX_EXACT_PACKS = 256, CLIQUE_TRIES_PER_PACK = 8 };

static bool could_share(struct planner *p, const struct pack *a, const struct pack *b,
			struct pack *merged)
{
	return pack_merge(a, b, merged) && pack_conceivable(p, merged);
}

/* Takes each pack, in this order, that can share a group with none taken before. */
static size_t grow_clique(struct planner *p, const struct puzzle *puzzle, size_t *order)
{
	size_t size = 0;

	for (size_t i = 0; i < puzzle->count; i++) {
		const size_t candidate = order[i];
		struct pack merged;
		size_t j = 0;

		while (j < size &&
		       !could_share(p, puzzle->packs[order[j]], puzzle->packs[candidate], &merged))
			j++;
		if (j == size) {
			order[i] = order[size];
			order[size++] = candidate;
		}
	}
	return size;
}

/* Each try forces one more pack into the last clique, and keeps the result unless it is smaller. */
static int find_clique(struct planner *p, struct puzzle *puzzle, uint64_t budget)
{
	const size_t count = puzzle->count;
	const uint64_t end = p->work + budget;
	size_t *best, *order;

	ALLOC(&p->arena, best, count);
	ALLOC(&p->arena, order, count);
	for (size_t i = 0; i < count; i++)
		best[i] = i;
	size_t size = grow_clique(p, puzzle, best);

	for (size_t n = CLIQUE_TRIES_PER_PACK * count; n && size < count && p->work < end; n--) {
		const size_t forced = size + random_below(&p->seed, count - size);

		order[0] = best[forced];
		for (size_t i = 1; i < count; i++)
			order[i] = best[i - (i <= forced)];
		const size_t found = grow_clique(p, puzzle, order);

		if (found >= size) {
			size = found;
			memcpy(best, order, count * sizeof(*best));
		}
	}
	puzzle->clique = (indices){ best, size, count };
	return 0;
}

/* The events that can use no counter outside `mask` need it that many times over. */
static size_t turns_for(const struct planner *p, const indices *items, size_t pmu, uint64_t mask)
{
	const struct fit *fit = p->fits[pmu];
	size_t room = (size_t)__builtin_popcountll(mask), need = 0;

	for (size_t i = 0; i < fit->nr_pinned; i++)
		room -= room && !(fit->pinned[i].counters & ~mask);
	for (size_t i = 0; i < items->n; i++) {
		const struct hw_claim *claim = p->items.v[items->v[i]].claims[pmu];

		if (claim && !(claim->counters & ~mask))
			need += 1 + (claim->pair && claim->counters <= GENERAL_COUNTERS &&
				     !(claim->counters << 1 & ~mask));
	}
	return room ? (need + room - 1) / room : 0;
}

/* Tries each event's own counters, those with all general ones, and all that any event may use. */
static size_t count_on_pmu(const struct planner *p, const indices *items, size_t pmu)
{
	const uint64_t general = BIT(p->fits[pmu]->pmu->counters) - 1;
	uint64_t tried[MAX_COUNTERS], all = general;
	size_t nr_tried = 0, bound = 0;

	for (size_t i = 0; i < items->n && nr_tried < COUNT_OF(tried); i++) {
		const struct hw_claim *claim = p->items.v[items->v[i]].claims[pmu];
		size_t j = 0;

		while (claim && j < nr_tried && tried[j] != claim->counters)
			j++;
		if (!claim || j < nr_tried)
			continue;
		tried[nr_tried++] = claim->counters;
		all |= claim->counters;
		const size_t own = turns_for(p, items, pmu, claim->counters),
			     wider = turns_for(p, items, pmu, claim->counters | general);

		bound = MAX(bound, MAX(own, wider));
	}
	const size_t whole = turns_for(p, items, pmu, all);

	return MAX(bound, whole);
}

int puzzle_bound(struct planner *p, struct puzzle *puzzle, uint64_t budget)
{
	indices items = { 0 };
	bool *seen;

	TRY(find_clique(p, puzzle, budget));
	puzzle->bound = puzzle->clique.n;
	if (puzzle->bound == puzzle->count)
		return 0;
	ALLOC(&p->arena, seen, p->items.n);
	for (size_t i = 0; i < puzzle->count; i++) {
		for (size_t k = 0; k < puzzle->packs[i]->count; k++) {
			const size_t item =
				(size_t)(item_of_key(p, puzzle->packs[i]->keys[k]) - p->items.v);

			if (!seen[item])
				PUSH(&p->arena, items, item);
			seen[item] = true;
		}
	}
	for (size_t pmu = 0; pmu < p->catalog->machine->hardware.pmus.n; pmu++) {
		const size_t turns = p->fits[pmu] ? count_on_pmu(p, &items, pmu) : 0;

		puzzle->bound = MAX(puzzle->bound, turns);
	}
	return 0;
}

/* Branch and bound: can the packs go into `limit` groups? */
struct proof {
	struct planner *planner;
	const struct puzzle *puzzle;
	struct pack *bins;
	size_t used, limit;
	size_t *bin_of; /* SIZE_MAX while unplaced */
	uint64_t end;
};

enum finding { IMPOSSIBLE, POSSIBLE, UNDECIDED };

/* The unplaced pack with the fewest places to go; SIZE_MAX if all are placed. */
static size_t most_constrained(struct proof *proof)
{
	size_t chosen = SIZE_MAX, fewest = SIZE_MAX;

	for (size_t i = 0; i < proof->puzzle->count && fewest; i++) {
		size_t places = 0;
		struct pack merged;

		if (proof->bin_of[i] != SIZE_MAX)
			continue;
		for (size_t bin = 0; bin < proof->used && places < fewest; bin++)
			places += could_share(proof->planner, &proof->bins[bin],
					      proof->puzzle->packs[i], &merged);
		if (places < fewest) {
			fewest = places;
			chosen = i;
		}
	}
	return chosen;
}

static enum finding branch(struct proof *proof)
{
	if (proof->planner->work++ >= proof->end)
		return UNDECIDED;
	const size_t next = most_constrained(proof), used = proof->used;

	if (next == SIZE_MAX)
		return POSSIBLE;
	if (used < proof->limit)
		proof->bins[used] = (struct pack){ 0 };
	for (size_t bin = 0; bin < MIN(used + 1, proof->limit); bin++) {
		const struct pack before = proof->bins[bin];
		struct pack merged;

		if (!could_share(proof->planner, &before, proof->puzzle->packs[next], &merged))
			continue;
		proof->bins[bin] = merged;
		proof->bin_of[next] = bin;
		proof->used = MAX(used, bin + 1);
		const enum finding finding = branch(proof);

		if (finding != IMPOSSIBLE)
			return finding;
		proof->bins[bin] = before;
		proof->bin_of[next] = SIZE_MAX;
		proof->used = used;
		if (merged.count == before.count) /* it cost nothing there, so nowhere is better */
			break;
	}
	return IMPOSSIBLE;
}

static enum finding decide(struct proof *proof)
{
	const struct puzzle *puzzle = proof->puzzle;

	for (size_t i = 0; i < puzzle->count; i++)
		proof->bin_of[i] = SIZE_MAX;
	for (proof->used = 0; proof->used < puzzle->clique.n; proof->used++) {
		proof->bins[proof->used] = *puzzle->packs[puzzle->clique.v[proof->used]];
		proof->bin_of[puzzle->clique.v[proof->used]] = proof->used;
	}
	proof->limit = puzzle->bound;
	return branch(proof);
}

int puzzle_prove(struct planner *p, struct puzzle *puzzle, uint64_t budget)
{
	struct proof proof = { p, puzzle, .end = p->work + budget };
	enum finding finding = IMPOSSIBLE;

	if (puzzle->count > MAX_EXACT_PACKS || puzzle->bound >= puzzle->nr_groups)
		return 0;
	ALLOC(&p->arena, proof.bins, puzzle->nr_groups);
	ALLOC(&p->arena, proof.bin_of, puzzle->count);
	while (puzzle->bound < puzzle->nr_groups && (finding = decide(&proof)) == IMPOSSIBLE)
		puzzle->bound++;
	if (finding != POSSIBLE)
		return 0;
	for (size_t bin = 0; bin < proof.used; bin++)
		if (!pack_fits(p, &proof.bins[bin]))
			return 0;
	puzzle->group_of = proof.bin_of;
	puzzle->nr_groups = proof.used;
	return 0;
}
