/* The checks of a new event against its group. */
#include "sim/state.h"

static bool counts_in_validation(const struct sim_event *event, bool is_leader_or_new)
{
	if (event->signal.pmu->driver == DRIVER_ARM)
		return event->state > STATE_OFF ||
		       (event->state == STATE_OFF && event->attr.enable_on_exec);
	return is_leader_or_new || event->state > STATE_OFF;
}

/*
 * Linux 6.12, validate_group() of each driver: the trial PMU starts empty, so the watchdog's
 * counter looks free, and disabled members are left out. Such a group opens and never runs.
 */
static int check_fits_alone(struct sim_event *event, struct miss *miss)
{
	const struct pmu *pmu = event->signal.pmu;
	struct sim_event *leader = event->leader;
	struct hw_event *claims[MAX_COUNTERS + 2];
	struct trial trial;
	size_t count = 0;

	if (leader->signal.pmu == pmu && counts_in_validation(leader, true))
		claims[count++] = &leader->claim;
	FOR_EACH_MEMBER(member, leader)
		if (member->signal.pmu == pmu && counts_in_validation(member, false) &&
		    count <= MAX_COUNTERS)
			claims[count++] = &member->claim;
	if (event != leader && counts_in_validation(event, true))
		claims[count++] = &event->claim;
	trial_init(&trial, pmu, true);
	if (!trial_add(&trial, (const struct hw_event *const *)claims, count))
		return 0;
	miss_probe(miss, &trial, claims, count);
	return -EINVAL;
}

static int check_branch_counters(const struct sim_event *event, struct miss *miss)
{
	const struct sim_event *leader = event->leader;
	uint64_t types = event->attr.branch_sample_type | leader->attr.branch_sample_type;
	int logging = 1 + (leader != event && leader->logs_branch_counters);

	FOR_EACH_MEMBER(member, leader) {
		types |= member->attr.branch_sample_type;
		logging += member->logs_branch_counters;
	}
	if (types & PERF_SAMPLE_BRANCH_CALL_STACK)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "branch counters cannot be logged in call-stack mode");
	if (logging > pmu_capability(event->signal.pmu, "branch_counter_nr"))
		return refuse(miss, -EINVAL, REASON_TOO_MANY,
			      "the group already has as many events logging branch counters as the "
			      "CPU allows");
	if (!leader->uses_branch_stack)
		return refuse(miss, -EINVAL, REASON_NEEDS_LEADER,
			      "branch counters need a leader that samples a branch stack");
	return 0;
}

int validate_for_driver(struct sim_event *event, struct miss *miss)
{
	const struct sim_event *leader = event->leader;
	const struct pmu *pmu = event->signal.pmu;

	if (event->logs_branch_counters)
		TRY(check_branch_counters(event, miss));
	if (event->needs_leader && (leader->attr.config & 0xffff) != TOPDOWN_SLOTS)
		return refuse(miss, -EINVAL, REASON_NEEDS_LEADER,
			      "a topdown metric event must be in a group that `slots` leads");
	if (event->needs_leader && (event->attr.sample_period || leader->attr.sample_period))
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "topdown metric events cannot be sampled");
	if (!pmu_has_counters(pmu))
		return 0;
	if (!event->claim.counters)
		return refuse(miss, -EINVAL, REASON_UNSUPPORTED,
			      "no counter of this PMU can count it");
	return pmu->validates_groups ? check_fits_alone(event, miss) : 0;
}

static bool reads_too_much(const struct sim_event *event)
{
	uint64_t formats = event->attr.read_format | event->leader->attr.read_format;
	size_t members = 2;

	FOR_EACH_MEMBER(member, event->leader) {
		formats |=
			member->attr.read_format & PERF_FORMAT_GROUP ? member->attr.read_format : 0;
		members++;
	}
	return readout_size(formats, members) > MAX_READ_BYTES;
}

int validate_membership(const struct sim *sim, const struct sim_event *event, struct miss *miss)
{
	const struct sim_event *leader = event->leader;

	if (leader == event)
		return 0;
	if (leader->leader != leader)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "the event given as its leader is itself a member");
	if (leader->cpu != event->cpu || leader->context != event->context)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "a member must be on the same task and CPU as its leader");
	if (event->attr.pinned || event->attr.exclusive)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "only a group's leader may be pinned or exclusive");
	if (event_is_hardware(event) && leader->home != sim->software &&
	    leader->home != event->signal.pmu)
		return refuse(miss, -EINVAL, REASON_MIXED_PMUS,
			      "its group is on another hardware PMU");
	if (reads_too_much(event))
		return refuse(miss, -E2BIG, REASON_TOO_MANY,
			      "a read of its group would be larger than 16 KiB");
	return 0;
}
