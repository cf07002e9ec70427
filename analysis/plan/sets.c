/* Turns what was asked for into parts that each fit one group, or says why a set never can. */
#include "analysis/plan/sets.h"

#include "analysis/plan/verify.h"

#include <string.h>

/* The largest set or metric. The kernel cannot read a group of much more than 2000 events. */
enum { MAX_SET_ITEMS = 2048 };

static size_t position_in(const indices *items, size_t item)
{
	size_t i = 0;

	while (i < items->n && items->v[i] != item)
		i++;
	return i;
}

static int want_item(struct planner *p, struct want *want, const char *text, const char *modifiers,
		     bool implied, size_t *position)
{
	size_t item;

	TRY(planner_item(p, text, modifiers, &item));
	p->items.v[item].asked_for |= !implied;
	*position = position_in(&want->items, item);
	if (*position == MAX_SET_ITEMS)
		return FAIL(p->diag, NOWHERE, "a set or a metric may have %d events at most",
			    MAX_SET_ITEMS);
	if (*position == want->items.n)
		PUSH(&p->arena, want->items, item);
	return 0;
}

static int add_want(struct planner *p, struct want *want)
{
	if (p->wants.n == MAX_PLAN_SETS)
		return FAIL(p->diag, NOWHERE,
			    "a plan may have %d sets, loose events and metrics at most",
			    MAX_PLAN_SETS);
	ALLOC(&p->arena, want->parts, want->items.n);
	PUSH(&p->arena, p->wants, *want);
	return 0;
}

static int want_events(struct planner *p, struct want *want, const struct metric_use *use,
		       const struct program *program)
{
	for (size_t op = 0; op < program->ops.n; op++)
		if (program->ops.v[op].live && program->ops.v[op].event)
			TRY(want_item(p, want, use->events.v[use->op_events[op]], "", use->implied,
				      &want->positions[use->op_events[op]]));
	return 0;
}

/* A copy of a metric's program in which only what its value needs is live. */
static int without_threshold(struct planner *p, const struct metric_use *use, struct program *out)
{
	*out = use->program;
	ALLOC(&p->arena, out->ops.v, out->ops.n);
	for (size_t op = 0; op < out->ops.n; op++) {
		out->ops.v[op] = use->program.ops.v[op];
		out->ops.v[op].live = false;
	}
	expr_mark(out, use->value_op);
	return 0;
}

/* In the order of the formula, so that a split keeps neighbours together and thresholds last. */
static int read_metric(struct planner *p, const struct metric_use *use, enum keeping keeping)
{
	struct want want = { .name = use->name, .metric = true };
	struct program formula;

	ALLOC(&p->arena, want.positions, use->events.n);
	if (keeping == KEEP_FORMULA) {
		TRY(without_threshold(p, use, &formula));
		TRY(want_events(p, &want, use, &formula));
		want.together = want.items.n;
	}
	TRY(want_events(p, &want, use, &use->program));
	if (keeping == KEEP_ALL)
		want.together = want.items.n;
	return add_want(p, &want);
}

/* The sets of -e, and the events that perf adds by default or for -d. */
static int read_sets(struct planner *p, const struct selection *selection)
{
	const struct event_list *list = &selection->list;
	bool *of_metric;

	ALLOC(&p->arena, of_metric, list->items.n);
	for (size_t m = 0; m < selection->metrics.n; m++)
		for (size_t i = 0; i < selection->metrics.v[m].events.n; i++)
			of_metric[selection->metrics.v[m].items[i]] = true;
	for (size_t i = 0; i < list->items.n;) {
		const struct item *first = &list->items.v[i];
		const char *modifiers = without_letters(&p->arena, first->set_modifiers, "Ww");
		struct want want = { .braced = first->braced };
		size_t unused;

		for (; i < list->items.n && list->items.v[i].set == first->set; i++)
			if (!of_metric[i])
				TRY(want_item(p, &want, list->items.v[i].text, modifiers, false,
					      &unused));
		if (!want.items.n)
			continue;
		/* perf repeats the tool events of metrics beside each of its groups. */
		p->plan.sets +=
			first->set < selection->written_items || !p->items.v[want.items.v[0]].tool;
		want.name = planner_spell(p, &want.items, want.braced);
		TRY(add_want(p, &want));
	}
	return 0;
}

/* The `slots` for a topdown metric event: one that the list already has, if any will do. */
static int find_slots(struct planner *p, size_t follower, size_t *out)
{
	const struct plan_item metric = p->items.v[follower];
	const struct pmu *pmu = NULL;

	for (size_t i = 0; i < p->items.n; i++) {
		const struct plan_item *item = &p->items.v[i];

		if (item->slots && item->gathered >= metric.gathered && !item->refused &&
		    strcmp(item->spelling.modifiers, metric.spelling.modifiers) == 0 &&
		    strcmp(item->spelling.set_modifiers, metric.spelling.set_modifiers) == 0) {
			*out = i;
			return 0;
		}
	}
	for (size_t i = 0; i < metric.pmus.n && !(pmu && pmu->topdown_metrics); i++)
		pmu = &p->catalog->machine->hardware.pmus.v[metric.pmus.v[i]];
	struct item slots = { .bare = "slots" };

	if (pmu && !alias_find(&pmu->aliases, "slots"))
		slots.bare = arena_printf(&p->arena, "%s/config=%#x,name=slots/", pmu->name,
					  TOPDOWN_SLOTS);
	else if (pmu && strchr(metric.spelling.bare, '/'))
		slots.bare = arena_printf(&p->arena, "%s/slots/", pmu->name);
	TRY(planner_item(p, item_spell(&p->arena, &slots, metric.spelling.modifiers),
			 metric.spelling.set_modifiers, out));
	p->items.v[*out].asked_for |= metric.asked_for;
	return 0;
}

/* Copies the items, with a `slots` in front if they need one and have none. */
static int with_leader(struct planner *p, const size_t *items, size_t count, indices *out)
{
	size_t follower = SIZE_MAX, slots;
	bool led = false;

	*out = (indices){ 0 };
	for (size_t i = 0; i < count; i++) {
		led |= p->items.v[items[i]].slots;
		if (p->items.v[items[i]].needs_slots && follower == SIZE_MAX)
			follower = items[i];
	}
	if (follower != SIZE_MAX && !led) {
		TRY(find_slots(p, follower, &slots));
		PUSH(&p->arena, *out, slots);
	}
	for (size_t i = 0; i < count; i++)
		PUSH(&p->arena, *out, items[i]);
	return 0;
}

static bool is_plain(const struct planner *p, const indices *items)
{
	for (size_t i = 0; i < items->n; i++)
		if (p->items.v[items->v[i]].refused || p->items.v[items->v[i]].aloof)
			return false;
	return true;
}

static bool runs_as_group(struct planner *p, const indices *items)
{
	struct pack pack;

	return is_plain(p, items) && items_share_a_pmu(p, items) && pack_of(p, items, &pack) &&
	       pack_fits(p, &pack);
}

static int add_part(struct planner *p, struct part part, size_t *out)
{
	pack_of(p, &part.items, &part.pack);
	part.packed &= part.pack.count > 0;
	*out = p->parts.n;
	if (!part.packed) {
		const char *text = planner_spell(p, &part.items, part.braced);

		if (map_get(&p->standing, text, out))
			return 0;
		TRY(map_put(&p->arena, &p->standing, text, *out));
		if (!part.hopeless && part.pack.count && p->items.v[part.items.v[0]].pinned)
			TRY(planner_pin(p, text));
		/* Only these could never have shared a group. */
		p->plan.lower_bound +=
			!part.hopeless && part.pack.count && !is_plain(p, &part.items);
	}
	PUSH(&p->arena, p->parts, part);
	return 0;
}

/* perf would quietly make two groups of such a set, so a rehearsal does not show the fault. */
static struct showing across_pmus(struct planner *p, const indices *items)
{
	const struct pmu *pmus = p->catalog->machine->hardware.pmus.v;
	const struct plan_item *first = NULL, *other = NULL;

	for (size_t count = 1; count <= items->n && !other; count++) {
		const struct plan_item *item = &p->items.v[items->v[count - 1]];
		const indices start = { items->v, count, count };

		if (!item->pmus.n)
			continue;
		if (!items_share_a_pmu(p, &start))
			other = item;
		else if (!first || item->pmus.n < first->pmus.n)
			first = item;
	}
	if (!first || !other)
		return (struct showing){ 0 };
	return (struct showing){
		.never = true,
		.event = other->spelling.text,
		.cause = { FATE_REFUSED, REASON_MIXED_PMUS, 0,
			   arena_printf(&p->arena,
					"it is on the PMU %s and %s is on %s, but a group lives on "
					"one hardware PMU.",
					pmus[other->pmus.v[0]].name, first->spelling.text,
					pmus[first->pmus.v[0]].name) },
	};
}

/*
 * Makes one part of the items if they run as one group. With `rehearse`, a set that the search
 * cannot take is tried as it was written. `out->never` tells whether it failed.
 */
static int admit(struct planner *p, const size_t *given, size_t count, bool braced, bool rehearse,
		 size_t *part, struct showing *out)
{
	indices items;

	TRY(with_leader(p, given, count, &items));
	*out = (struct showing){ 0 };
	if (runs_as_group(p, &items))
		return add_part(p, (struct part){ items, .packed = true, .braced = braced }, part);
	if (map_get(&p->standing, planner_spell(p, &items, braced), part) &&
	    !p->parts.v[*part].hopeless)
		return 0;
	if (!items_share_a_pmu(p, &items))
		*out = across_pmus(p, &items);
	else if (rehearse)
		TRY(planner_try(p, &items, braced, out));
	else
		out->never = true;
	return out->never ? 0 : add_part(p, (struct part){ items, .braced = braced }, part);
}

static int add_failure(struct planner *p, const struct want *want, const struct showing *showing)
{
	PUSH(&p->arena, p->plan.failures,
	     (struct plan_failure){ want->name, showing->event, showing->cause.reason,
				    showing->cause.text });
	return 0;
}

static int admit_alone(struct planner *p, struct want *want, size_t position)
{
	const struct plan_item *item = &p->items.v[want->items.v[position]];
	const bool demanded = p->options->demand == DEMAND_ALL;
	struct part loose = { .hopeless = true };
	struct showing showing;

	TRY(admit(p, &want->items.v[position], 1, false, demanded || !item->refused || item->pmus.n,
		  &want->parts[position], &showing));
	if (!showing.never)
		return 0;
	if (demanded)
		return add_failure(p, want, &showing);
	p->plan.crowded |= p->pinned.n && !p->items.v[want->items.v[position]].refused;
	PUSH(&p->arena, loose.items, want->items.v[position]);
	return add_part(p, loose, &want->parts[position]);
}

/* In a group that opens once a socket, a software event would miss all the other CPUs. */
static bool welcomes(const struct planner *p, const indices *piece, size_t item)
{
	const struct plan_item *first = &p->items.v[piece->v[0]];

	return p->items.v[item].pmus.n || !first->pmus.n ||
	       !pmu_needs_cpu(&p->catalog->machine->hardware.pmus.v[first->pmus.v[0]]);
}

/* Adds the item to the first piece that still runs with it. Returns that piece's number. */
static int join_piece(struct planner *p, groups *pieces, size_t item)
{
	for (size_t i = 0; i < pieces->n; i++) {
		indices *piece = &pieces->v[i].items, led;

		PUSH(&p->arena, *piece, item);
		TRY(with_leader(p, piece->v, piece->n, &led));
		if (welcomes(p, piece, item) && runs_as_group(p, &led))
			return (int)i;
		piece->n--;
	}
	PUSH(&p->arena, *pieces, (struct draft_group){ 0 });
	PUSH(&p->arena, pieces->v[pieces->n - 1].items, item);
	return (int)pieces->n - 1;
}

static int note_split(struct planner *p, const struct want *want, bool mixed)
{
	indices seen = { 0 };

	for (size_t i = 0; i < (want->metric ? want->together : want->items.n); i++)
		if (p->items.v[want->items.v[i]].pmus.n &&
		    position_in(&seen, want->parts[i]) == seen.n)
			PUSH(&p->arena, seen, want->parts[i]);
	if (seen.n > 1)
		PUSH(&p->arena, p->plan.splits,
		     (struct plan_split){ want->name, seen.n,
					  mixed ? "its events are on different PMUs"
						: "its events do not fit one group" });
	return 0;
}

/* Topdown events choose first, to stay under their own `slots`, and software events last. */
static int round_of(const struct plan_item *item)
{
	if (item->slots || item->needs_slots)
		return !item->slots;
	return item->pmus.n ? 2 : 3;
}

static int split(struct planner *p, struct want *want)
{
	const size_t failures = p->plan.failures.n;
	groups pieces = { 0 };
	int *piece_of;

	ALLOC(&p->arena, piece_of, want->items.n);
	for (int round = 0; round <= 3; round++) {
		for (size_t i = 0; i < want->items.n && p->plan.failures.n == failures; i++) {
			const struct plan_item *item = &p->items.v[want->items.v[i]];
			indices alone;

			if (round != round_of(item))
				continue;
			const bool loose = item->tool || (want->metric && i >= want->together);

			TRY(with_leader(p, &want->items.v[i], 1, &alone));
			piece_of[i] = -1;
			if (loose || !runs_as_group(p, &alone))
				TRY(admit_alone(p, want, i));
			else
				TRY(piece_of[i] = join_piece(p, &pieces, want->items.v[i]));
		}
	}
	if (p->plan.failures.n > failures)
		return 0;
	for (size_t i = 0; i < pieces.n; i++) {
		struct showing showing;

		TRY(admit(p, pieces.v[i].items.v, pieces.v[i].items.n, false, false,
			  &pieces.v[i].number, &showing));
	}
	for (size_t i = 0; i < want->items.n; i++)
		if (piece_of[i] >= 0)
			want->parts[i] = pieces.v[piece_of[i]].number;
	return note_split(p, want, !items_share_a_pmu(p, &want->items));
}

static bool is_aloof(const struct planner *p, const struct want *want)
{
	for (size_t i = 0; i < want->items.n; i++)
		if (p->items.v[want->items.v[i]].aloof)
			return true;
	return false;
}

/* Lets a set that cannot run pinned or exclusive take turns with the others. */
static int relax(struct planner *p, struct want *want)
{
	static const char letters[] = "DdEeBb";

	for (size_t i = 0; i < want->items.n; i++) {
		const struct plan_item old = p->items.v[want->items.v[i]];
		const char *own = without_letters(&p->arena, old.spelling.modifiers, letters);

		TRY(planner_item(p, item_spell(&p->arena, &old.spelling, own),
				 without_letters(&p->arena, old.spelling.set_modifiers, letters),
				 &want->items.v[i]));
		p->items.v[want->items.v[i]].asked_for |= old.asked_for;
	}
	PUSH(&p->arena, p->plan.notes,
	     arena_printf(&p->arena, "note: %s cannot run with D, e or b, so the plan drops those",
			  want->name));
	return 0;
}

static int settle(struct planner *p, struct want *want)
{
	const enum plan_demand demand = p->options->demand;
	const bool demanded = !want->metric &&
			      (demand == DEMAND_ALL || (demand == DEMAND_BRACES && want->braced));
	struct showing showing;
	size_t part = 0;

	if (p->options->unpin && is_aloof(p, want))
		TRY(relax(p, want));
	const bool aloof = is_aloof(p, want);

	if (want->metric && (!want->together || aloof)) {
		for (size_t i = 0; i < want->items.n; i++)
			TRY(admit_alone(p, want, i));
		return 0;
	}
	if (want->metric)
		return split(p, want);
	TRY(admit(p, want->items.v, want->items.n, want->braced, demanded || aloof, &part,
		  &showing));
	for (size_t i = 0; i < want->items.n; i++)
		want->parts[i] = part;
	if (!showing.never)
		return 0;
	if (demanded)
		return add_failure(p, want, &showing);
	if (!aloof || showing.cause.reason == REASON_UNSUPPORTED)
		return split(p, want);
	want->settled = false; /* it waits until every pinned set has its counters */
	return relax(p, want);
}

int planner_read(struct planner *p, const struct selection *selection)
{
	const enum keeping usual = selection->metric_options.no_group ? KEEP_NONE : KEEP_ALL;

	TRY(read_sets(p, selection));
	for (size_t m = 0; m < selection->metrics.n; m++)
		TRY(read_metric(p, &selection->metrics.v[m],
				p->options->keeping ? p->options->keeping[m] : usual));
	p->plan.sets += selection->metrics.n;
	TRY(planner_pin(p, NULL));
	/* Pinned sets go first, since the others must fit beside them. */
	for (int pinned = 1; pinned >= 0; pinned--) {
		for (size_t i = 0; i < p->wants.n && p->plan.failures.n < MAX_PLAN_FAILURES; i++) {
			struct want *want = &p->wants.v[i];

			if (!want->settled && (!pinned || is_aloof(p, want))) {
				want->settled = true;
				TRY(settle(p, want));
			}
		}
	}
	return 0;
}
