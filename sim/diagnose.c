/* Works out why a group did not go on, by asking the same placement code what would have. */
#include "sim/state.h"

enum { NOBODY = -1 };

static void add_holder(struct miss *miss, const struct hw_event *claim)
{
	if (miss->nr_holders < MAX_HOLDERS) {
		miss->holders[miss->nr_holders] = claim->owner->label;
		miss->held[miss->nr_holders] = claim->counter;
	}
	miss->nr_holders++;
}

static void describe_register(struct miss *miss, const struct bank *bank,
			      const struct hw_event *claim)
{
	miss->reason = REASON_SHARED_REGISTER;
	miss->register_index = BRANCH_FILTER_REGISTER;
	for (size_t i = 0; i < bank->count; i++)
		if (claims_clash(bank->on[i], claim, BRANCH_FILTER_REGISTER))
			add_holder(miss, bank->on[i]);
	if (miss->nr_holders)
		return;
	miss->register_index = claim->register_index;
	for (size_t i = 0; i < bank->count; i++)
		if (claims_clash(bank->on[i], claim, claim->register_index) ||
		    claims_clash(bank->on[i], claim, claim->alternate_register))
			add_holder(miss, bank->on[i]);
}

static void describe_counters(struct miss *miss, const struct bank *bank,
			      const struct hw_event *claim)
{
	const uint64_t wanted =
		claim->counters | (claim->pair ? (claim->counters & GENERAL_COUNTERS) << 1 : 0);
	const struct hw_event *all[MAX_COUNTERS + 1];
	bool pairs = claim->pair;
	uint64_t used = 0;

	for (size_t i = 0; i < bank->count; i++) {
		all[i] = bank->on[i];
		used |= claim_footprint(all[i]);
		pairs |= all[i]->pair;
	}
	all[bank->count] = claim;
	for (uint64_t rest = wanted & used; rest; rest &= rest - 1)
		for (size_t i = 0; i < bank->count; i++)
			if (all[i]->counter == __builtin_ctzll(rest))
				add_holder(miss, all[i]);
	const bool full = __builtin_popcountll(used & GENERAL_COUNTERS) + 1 + claim->pair >
			  bank->pmu->counters;

	miss->wanted = wanted;
	miss->pair = claim->pair;
	miss->reason = wanted & GENERAL_COUNTERS && full ? REASON_TOO_MANY : REASON_CONSTRAINT;
	miss->placement_exists = miss->reason == REASON_CONSTRAINT &&
				 miss->obstacle == OBSTACLE_COUNTERS && !pairs &&
				 matching_exists(all, bank->count + 1);
}

/* Adds the claims one at a time, to find the first that does not fit and who is in its way. */
void miss_probe(struct miss *miss, struct trial *trial, struct hw_event *const *claims,
		size_t count)
{
	miss->pmu = trial->bank.pmu;
	miss->reason = REASON_TOO_MANY;
	miss->nr_holders = 0;
	for (size_t i = 0; i < count; i++) {
		const struct hw_event *claim = claims[i];

		miss->obstacle = trial_add(trial, &claim, 1);
		if (!miss->obstacle)
			continue;
		miss->member = claim->owner->label;
		if (miss->obstacle == OBSTACLE_REGISTER)
			describe_register(miss, &trial->bank, claim);
		else
			describe_counters(miss, &trial->bank, claim);
		return;
	}
}

static bool add_group(struct trial *trial, struct sim_event *leader)
{
	struct hw_event *claims[MAX_COUNTERS + 1];
	const size_t count = group_claims(leader, true, claims);

	return !trial_add(trial, (const struct hw_event *const *)claims, count);
}

/* A run disables its groups before anyone asks why, so having been enabled is what counts. */
static bool competes(const struct sim_event *leader, int cpu)
{
	return leader->state != STATE_ERROR &&
	       (leader->state > STATE_OFF || leader->own.enabled_ns) &&
	       event_may_run_on(leader, cpu);
}

/* The groups that a lane had to serve, in the order of its four passes. */
struct rivalry {
	struct lane *lane;
	struct sim_event *subject;
	const struct link *passes[4];
	size_t nr_pinned_passes, nr_passes;
};

static struct rivalry rivalry_of(struct sim *sim, struct lane *lane, struct sim_event *subject)
{
	const struct queue *task =
		subject->context->task ? queue_of(sim, subject) : lane_task_queue(sim, lane);

	if (!task)
		return (struct rivalry){
			lane, subject, { &lane->own.pinned, &lane->own.flexible }, 1, 2
		};
	return (struct rivalry){ lane,
				 subject,
				 { &lane->own.pinned, &task->pinned, &lane->own.flexible,
				   &task->flexible },
				 2,
				 4 };
}

/* Places the pinned groups that come before the subject, or all groups, leaving one user's pinned
 * ones out. */
static bool fill(const struct rivalry *r, struct trial *trial, bool everyone, int left_out)
{
	trial_init(trial, r->lane->pmu, false);
	for (size_t pass = 0; pass < (everyone ? r->nr_passes : r->nr_pinned_passes); pass++) {
		FOR_EACH_GROUP(leader, r->passes[pass]) {
			if (leader == r->subject && !everyone)
				return true;
			if (!competes(leader, r->lane->cpu) ||
			    (leader->attr.pinned && leader->user == left_out &&
			     leader != r->subject))
				continue;
			if (!add_group(trial, leader))
				return false;
		}
	}
	return true;
}

static bool fits_without(const struct rivalry *r, bool everyone, int user)
{
	struct trial trial;

	return fill(r, &trial, everyone, user) && (everyone || add_group(&trial, r->subject));
}

/* Blames a pinned user only if removing that user alone cures it. The watchdog is asked first. */
static void blame_pinned_user(const struct rivalry *r, bool everyone, struct miss *miss)
{
	int asked = NOBODY;

	for (size_t pass = 0; pass < r->nr_pinned_passes; pass++) {
		FOR_EACH_GROUP(leader, r->passes[pass]) {
			if (leader == r->subject || leader->user == asked ||
			    !competes(leader, r->lane->cpu))
				continue;
			asked = leader->user;
			if (!fits_without(r, everyone, asked))
				continue;
			miss->reason = asked == USER_WATCHDOG ? REASON_WATCHDOG : REASON_PINNED;
			miss->culprit = leader->label;
			return;
		}
	}
}

bool miss_if_stuck(struct sim *sim, struct lane *lane, struct sim_event *leader, struct miss *miss)
{
	const struct rivalry r = rivalry_of(sim, lane, leader);
	struct hw_event *claims[MAX_COUNTERS + 1];
	const size_t count = group_claims(leader, true, claims);
	struct trial trial;

	trial_init(&trial, lane->pmu, false);
	if (!add_group(&trial, leader)) {
		miss_probe(miss, &trial, claims, count);
		miss->reason = REASON_UNVALIDATED_GROUP;
		return true;
	}
	if (!fill(&r, &trial, false, NOBODY) || add_group(&trial, leader))
		return false;
	miss_probe(miss, &trial, claims, count);
	if (miss->obstacle != OBSTACLE_REGISTER)
		blame_pinned_user(&r, false, miss);
	return true;
}

void miss_blame_for_sharing(struct sim *sim, struct lane *lane, struct sim_event *leader,
			    struct miss *miss)
{
	const struct rivalry r = rivalry_of(sim, lane, leader);

	if (!fits_without(&r, true, NOBODY))
		blame_pinned_user(&r, true, miss);
}

static void probe_lane(struct lane *lane, struct sim_event *leader, struct miss *miss)
{
	struct hw_event *claims[MAX_COUNTERS + 1];
	struct trial trial;

	trial.bank = lane->bank;
	for (size_t i = 0; i < lane->bank.count; i++) {
		trial.copies[i] = *lane->bank.on[i];
		trial.bank.on[i] = &trial.copies[i];
	}
	miss_probe(miss, &trial, claims, group_claims(leader, false, claims));
}

/* Nothing but rotation happens within a generation, so one record of each kind is enough. */
void miss_record(struct sim *sim, struct lane *lane, struct sim_event *leader, bool first_in_pass)
{
	struct miss *miss = &leader->miss;
	const bool excluded =
		lane->exclusive ||
		(leader->attr.exclusive &&
		 !list_is_empty(leader->attr.pinned ? &queue_of(sim, leader)->pinned_on
						    : &queue_of(sim, leader)->flexible_on));

	if (miss->reason &&
	    ((miss->generation == lane->generation && miss->first_in_pass >= first_in_pass) ||
	     (miss->standing && miss->first_in_pass && !first_in_pass))) {
		miss->standing = true;
		return;
	}
	*miss = (struct miss){ .first_in_pass = first_in_pass,
			       .standing = true,
			       .generation = lane->generation,
			       .pmu = lane->pmu };
	if (excluded) {
		miss->reason = REASON_EXCLUSIVE;
		miss->culprit = lane->exclusive ? lane->exclusive->label : NULL;
	} else if (!first_in_pass || !miss_if_stuck(sim, lane, leader, miss)) {
		probe_lane(lane, leader, miss);
		if (first_in_pass && leader->context->task &&
		    !list_is_empty(&lane->own.flexible_on) && miss->obstacle == OBSTACLE_COUNTERS) {
			miss->reason = REASON_BLOCKED;
			miss->culprit =
				OWNER(lane->own.flexible_on.next, struct sim_event, in_on)->label;
		}
	}
}
