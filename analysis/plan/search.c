/* Finds few groups: best fit, then rounds that dissolve some groups and place their sets again. */
#include "analysis/plan/search.h"

#include "analysis/plan/bound.h"

#include <stdlib.h>
#include <string.h>

/* In questions to the simulator, for a whole plan. A quick one has a sixteenth. */
enum { SEARCH_BUDGET = 1500000, CLIQUE_BUDGET = 300000, PROOF_BUDGET = 1000000, QUICK = 16 };

/* A small puzzle has few arrangements, so it gets no more than this for each pair of packs. */
enum { SEARCH_PER_PAIR = 400 };

enum { MOST_DISSOLVED = 6, UPHILL_ODDS = 16 };

#define UNPLACED SIZE_MAX

struct bin {
	struct pack pack;
	size_t load; /* the sizes of its sets, added up */
};

struct layout {
	struct bin *bins;
	size_t count;
	size_t *bin_of;
};

static int layout_new(struct planner *p, struct layout *layout, size_t packs)
{
	ALLOC(&p->arena, layout->bins, packs);
	ALLOC(&p->arena, layout->bin_of, packs);
	layout->count = 0;
	for (size_t i = 0; i < packs; i++)
		layout->bin_of[i] = UNPLACED;
	return 0;
}

static void layout_copy(struct layout *to, const struct layout *from, size_t packs)
{
	memcpy(to->bins, from->bins, from->count * sizeof(*to->bins));
	memcpy(to->bin_of, from->bin_of, packs * sizeof(*to->bin_of));
	to->count = from->count;
}

/* Uneven loads score higher, since a light group is the easiest to do away with. */
static uint64_t unevenness(const struct layout *layout)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < layout->count; i++)
		sum += layout->bins[i].load * layout->bins[i].load;
	return sum;
}

/* Into the group with which it shares most events; among equals, a random one. */
static void place(struct planner *p, struct layout *layout, const struct pack *pack, size_t index)
{
	const size_t start = random_below(&p->seed, layout->count);
	size_t best = layout->count, fewest = SIZE_MAX;
	struct pack merged, chosen = *pack;

	for (size_t n = 0; n < layout->count && fewest; n++) {
		const size_t i = (start + n) % layout->count;
		const struct pack *there = &layout->bins[i].pack;

		if (!pack_merge(there, pack, &merged) || merged.count - there->count >= fewest) {
			p->work++;
		} else if (pack_fits(p, &merged)) {
			best = i;
			fewest = merged.count - there->count;
			chosen = merged;
		}
	}
	if (best == layout->count)
		layout->bins[layout->count++].load = 0;
	layout->bins[best].pack = chosen;
	layout->bins[best].load += pack->count;
	layout->bin_of[index] = best;
}

static void dissolve(struct layout *layout, size_t bin, size_t packs)
{
	layout->bins[bin] = layout->bins[--layout->count];
	for (size_t i = 0; i < packs; i++) {
		if (layout->bin_of[i] == bin)
			layout->bin_of[i] = UNPLACED;
		else if (layout->bin_of[i] == layout->count)
			layout->bin_of[i] = bin;
	}
}

static void rebuild(struct planner *p, const struct puzzle *puzzle, struct layout *layout,
		    size_t *homeless)
{
	size_t count = 0;

	for (size_t n = 2 + random_below(&p->seed, MOST_DISSOLVED - 1); n && layout->count; n--) {
		const size_t a = random_below(&p->seed, layout->count),
			     b = random_below(&p->seed, layout->count);

		dissolve(layout, n % 2 && layout->bins[b].load < layout->bins[a].load ? b : a,
			 puzzle->count);
	}
	for (size_t i = 0; i < puzzle->count; i++)
		if (layout->bin_of[i] == UNPLACED)
			homeless[count++] = i;
	/* From largest first, disturbed a little or a lot. */
	for (size_t swaps = random_below(&p->seed, count + 1); swaps; swaps--) {
		const size_t a = random_below(&p->seed, count), b = random_below(&p->seed, count);
		const size_t held = homeless[a];

		homeless[a] = homeless[b];
		homeless[b] = held;
	}
	for (size_t i = 0; i < count; i++)
		place(p, layout, puzzle->packs[homeless[i]], homeless[i]);
}

static int search(struct planner *p, struct puzzle *puzzle, uint64_t budget)
{
	struct layout now, next;
	size_t *homeless;

	TRY(layout_new(p, &now, puzzle->count));
	TRY(layout_new(p, &next, puzzle->count));
	ALLOC(&p->arena, homeless, puzzle->count);
	for (size_t i = 0; i < puzzle->count; i++)
		place(p, &now, puzzle->packs[i], i);
	const uint64_t end = p->work + MIN(budget, SEARCH_PER_PAIR * puzzle->count * puzzle->count);

	while (now.count > puzzle->bound && p->work++ < end) {
		layout_copy(&next, &now, puzzle->count);
		rebuild(p, puzzle, &next, homeless);
		if (next.count < now.count ||
		    (next.count == now.count && (unevenness(&next) >= unevenness(&now) ||
						 !random_below(&p->seed, UPHILL_ODDS)))) {
			const struct layout old = now;

			now = next;
			next = old;
		}
	}
	puzzle->group_of = now.bin_of;
	puzzle->nr_groups = now.count;
	return 0;
}

static int largest_first(const void *a, const void *b)
{
	const struct part *x = *(struct part *const *)a, *y = *(struct part *const *)b;

	if (x->pack.count != y->pack.count)
		return x->pack.count > y->pack.count ? -1 : 1;
	return x < y ? -1 : 1;
}

static bool contains(const struct pack *outer, const struct pack *inner)
{
	size_t found = 0;

	for (size_t i = 0; i < outer->count && found < inner->count; i++)
		found += outer->keys[i] == inner->keys[found];
	return found == inner->count;
}

/* The packed parts, largest first. Each goes where its host goes: itself, or one that holds it. */
struct roster {
	VEC(struct part *) parts;
	size_t *host;
	size_t *root; /* of a host: towards the first of its puzzle */
	size_t hosts;
};

static size_t root_of(const struct roster *roster, size_t i)
{
	while (roster->root[i] != i)
		i = roster->root[i] = roster->root[roster->root[i]];
	return i;
}

static void link_with_earlier(struct planner *p, struct roster *roster, size_t i)
{
	for (size_t j = 0; j < i; j++) {
		const size_t a = root_of(roster, i), b = root_of(roster, j);
		struct pack merged;

		if (roster->host[j] == j && a != b &&
		    pack_merge(&roster->parts.v[i]->pack, &roster->parts.v[j]->pack, &merged) &&
		    pack_conceivable(p, &merged))
			roster->root[MAX(a, b)] = MIN(a, b);
	}
}

static int roster_build(struct planner *p, struct roster *roster)
{
	for (size_t i = 0; i < p->parts.n; i++)
		if (p->parts.v[i].packed)
			PUSH(&p->arena, roster->parts, &p->parts.v[i]);
	if (!roster->parts.n)
		return 0;
	qsort(roster->parts.v, roster->parts.n, sizeof(*roster->parts.v), largest_first);
	ALLOC(&p->arena, roster->host, roster->parts.n);
	ALLOC(&p->arena, roster->root, roster->parts.n);
	for (size_t i = 0; i < roster->parts.n; i++) {
		size_t j = 0;

		while (!contains(&roster->parts.v[j]->pack, &roster->parts.v[i]->pack))
			j++;
		roster->host[i] = j;
		roster->root[i] = i;
		if (j < i)
			continue;
		roster->hosts++;
		link_with_earlier(p, roster, i);
	}
	return 0;
}

static int solve(struct planner *p, const struct roster *roster, size_t root, size_t *nr_groups)
{
	VEC(const struct pack *) packs = { 0 };
	indices members = { 0 };

	for (size_t i = root; i < roster->parts.n; i++) {
		if (roster->host[i] == i && root_of(roster, i) == root) {
			PUSH(&p->arena, members, i);
			PUSH(&p->arena, packs, &roster->parts.v[i]->pack);
		}
	}
	struct puzzle puzzle = { .packs = packs.v, .count = packs.n };
	const uint64_t shares = MAX(roster->hosts, 1) * (p->options->quick ? QUICK : 1);

	TRY(puzzle_bound(p, &puzzle, CLIQUE_BUDGET * packs.n / shares));
	TRY(search(p, &puzzle, SEARCH_BUDGET * packs.n / shares));
	TRY(puzzle_prove(p, &puzzle, PROOF_BUDGET * packs.n / shares));
	for (size_t i = 0; i < members.n; i++)
		roster->parts.v[members.v[i]]->group = *nr_groups + puzzle.group_of[i];
	*nr_groups += puzzle.nr_groups;
	p->plan.lower_bound += puzzle.bound;
	return 0;
}

int planner_pack(struct planner *p, size_t *nr_groups)
{
	struct roster roster = { 0 };

	*nr_groups = 0;
	TRY(roster_build(p, &roster));
	for (size_t i = 0; i < roster.parts.n; i++)
		if (roster.host[i] == i && roster.root[i] == i)
			TRY(solve(p, &roster, i, nr_groups));
	for (size_t i = 0; i < roster.parts.n; i++)
		roster.parts.v[i]->group = roster.parts.v[roster.host[i]]->group;
	return 0;
}
