#include "sim/pmu/trial.h"

void trial_init(struct trial *trial, const struct pmu *pmu, bool validating)
{
	trial->hw.pmu = pmu;
	trial->hw.validating = validating;
	trial->hw.sibling_used = trial->hw.sibling_corrupting = 0;
	trial->hw.count = 0;
}

void trial_init_like(struct trial *trial, const struct hw_events *hw)
{
	trial_init(trial, hw->pmu, hw->validating);
	trial->hw.sibling_used = hw->sibling_used;
	trial->hw.sibling_corrupting = hw->sibling_corrupting;
	for (size_t i = 0; i < hw->count; i++)
		trial_hold(trial, hw->on[i]);
}

void trial_hold(struct trial *trial, const struct hw_event *event)
{
	const size_t i = trial->hw.count++;

	trial->copies[i] = *event;
	trial->hw.on[i] = &trial->copies[i];
}

enum obstacle trial_add(struct trial *trial, const struct hw_event *events, size_t count)
{
	struct hw_event *copies[MAX_COUNTERS];

	if (count > MAX_COUNTERS - trial->hw.count)
		return OBSTACLE_COUNTERS;
	for (size_t i = 0; i < count; i++) {
		copies[i] = &trial->copies[trial->hw.count + i];
		*copies[i] = events[i];
	}
	return hw_events_add(&trial->hw, copies, count);
}

static void add_holder(struct miss *miss, const struct hw_event *event)
{
	if (miss->nr_holders < MAX_HOLDERS) {
		miss->holders[miss->nr_holders] = event->claim->label;
		miss->held[miss->nr_holders] = event->counter;
	}
	miss->nr_holders++;
}

static void describe_register(struct miss *miss, const struct hw_events *hw,
			      const struct hw_event *event)
{
	const struct hw_claim *claim = event->claim;

	miss->reason = REASON_SHARED_REGISTER;
	miss->register_index = BRANCH_FILTER_REGISTER;
	for (size_t i = 0; i < hw->count; i++)
		if (hw_event_clashes(hw->on[i], claim, BRANCH_FILTER_REGISTER))
			add_holder(miss, hw->on[i]);
	if (miss->nr_holders)
		return;
	miss->register_index = event->register_index;
	for (size_t i = 0; i < hw->count; i++)
		if (hw_event_clashes(hw->on[i], claim, claim->register_index) ||
		    hw_event_clashes(hw->on[i], claim, claim->alternate_register))
			add_holder(miss, hw->on[i]);
}

static void describe_counters(struct miss *miss, const struct hw_events *hw,
			      const struct hw_claim *claim)
{
	const uint64_t wanted =
		claim->counters | (claim->pair ? (claim->counters & GENERAL_COUNTERS) << 1 : 0);
	const struct hw_claim *all[MAX_COUNTERS + 1];
	bool pairs = claim->pair;
	uint64_t used = 0;

	for (size_t i = 0; i < hw->count; i++) {
		all[i] = hw->on[i]->claim;
		used |= hw_event_footprint(hw->on[i]);
		pairs |= all[i]->pair;
	}
	all[hw->count] = claim;
	for (uint64_t rest = wanted & used; rest; rest &= rest - 1)
		for (size_t i = 0; i < hw->count; i++)
			if (hw->on[i]->counter == __builtin_ctzll(rest))
				add_holder(miss, hw->on[i]);
	const bool full =
		__builtin_popcountll(used & GENERAL_COUNTERS) + 1 + claim->pair > hw->pmu->counters;

	miss->wanted = wanted;
	miss->pair = claim->pair;
	miss->reason = wanted & GENERAL_COUNTERS && full ? REASON_TOO_MANY : REASON_CONSTRAINT;
	miss->placement_exists = miss->reason == REASON_CONSTRAINT &&
				 miss->obstacle == OBSTACLE_COUNTERS && !pairs &&
				 matching_exists(all, hw->count + 1);
}

void trial_probe(struct trial *trial, const struct hw_event *events, size_t count,
		 struct miss *miss)
{
	miss->pmu = trial->hw.pmu;
	miss->reason = REASON_TOO_MANY;
	miss->nr_holders = 0;
	for (size_t i = 0; i < count; i++) {
		miss->obstacle = trial_add(trial, &events[i], 1);
		if (!miss->obstacle)
			continue;
		miss->member = events[i].claim->label;
		if (miss->obstacle == OBSTACLE_REGISTER)
			describe_register(miss, &trial->hw, &events[i]);
		else
			describe_counters(miss, &trial->hw, events[i].claim);
		return;
	}
}
