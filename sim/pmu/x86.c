/* Intel's and AMD's core PMUs. */
#include "sim/pmu/common.h"

#include "core/machine/match.h"

#define BRANCH_LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)

static int check_precise(const struct newcomer *event)
{
	const struct pmu *pmu = newcomer_pmu(event);

	if (!event->attr->precise_ip)
		return 0;
	if ((int)event->attr->precise_ip > pmu_capability(pmu, "max_precise"))
		return refuse(event->miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      pmu->precise_elsewhere
				      ? pmu->precise_elsewhere
				      : "this PMU cannot be that precise (the p modifier)");
	if (!event->attr->sample_period)
		return refuse(
			event->miss, -EINVAL, REASON_UNSUPPORTED,
			"precision (the p modifier) is for sampling, and this event only counts");
	return 0;
}

static int claim_register(struct newcomer *event)
{
	const struct signal *signal = &event->config.signal;
	const struct pmu *pmu = signal->pmu;
	const struct register_use *use = pmu_register_for(pmu, signal->config);
	struct hw_claim *claim = &event->config.claim;

	if (!use)
		return 0;
	if (signal->config1 & ~use->valid_bits)
		return refuse(event->miss, -EINVAL, REASON_UNSUPPORTED,
			      "its config1 has bits that its extra register does not have");
	if (pmu->registers_missing)
		return refuse(event->miss, -ENXIO, REASON_UNSUPPORTED,
			      "its extra register holds no value, as in a virtual machine");
	claim->register_value = signal->config1 & use->value_bits;
	claim->register_index = claim->alternate_register = (int16_t)use->index;
	for (size_t i = 0; i < pmu->registers.n; i++)
		if (pmu->registers.v[i].index == use->alternate &&
		    !(signal->config1 & ~pmu->registers.v[i].valid_bits))
			claim->alternate_register = (int16_t)use->alternate;
	return 0;
}

/* Requests that select the same kinds of branch program the same filter. */
static uint64_t branch_filter(const struct perf_event_attr *attr)
{
	const uint64_t kinds = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
			       PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND |
			       PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_IND_JUMP |
			       PERF_SAMPLE_BRANCH_CALL;
	const uint64_t type = attr->branch_sample_type;
	uint64_t filter = type & (BRANCH_LEVELS |
				  (type & PERF_SAMPLE_BRANCH_ANY ? PERF_SAMPLE_BRANCH_ANY : kinds));

	if (filter & PERF_SAMPLE_BRANCH_ANY_CALL)
		filter &= ~(uint64_t)(PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_CALL);
	return filter | PERF_SAMPLE_BRANCH_COUNTERS; /* a bit that makes it non-zero */
}

static int claim_branch_counters(struct newcomer *event)
{
	const int loggers = pmu_capability(newcomer_pmu(event), "branch_counter_nr");

	if (!loggers)
		return refuse(event->miss, -EINVAL, REASON_UNSUPPORTED,
			      "this CPU cannot log branch counters");
	if (event->attr->config & ~X86_EVENT_AND_UMASK)
		return refuse_as_invalid(
			event->miss,
			"an event that logs branch counters may set only event and umask");
	event->config.logs_branch_counters = true;
	event->config.claim.counters &= BIT(MIN(loggers, MAX_GENERAL_COUNTERS)) - 1;
	return 0;
}

static int claim_branch_stack(struct newcomer *event)
{
	const struct perf_event_attr *attr = event->attr;
	const struct pmu *pmu = newcomer_pmu(event);
	const uint64_t type = attr->branch_sample_type;
	const uint64_t kinds =
		type & ~(uint64_t)(PERF_SAMPLE_BRANCH_PLM_ALL | PERF_SAMPLE_BRANCH_COUNTERS);

	if (type & PERF_SAMPLE_BRANCH_COUNTERS && pmu->shares_branch_filter)
		TRY(claim_branch_counters(event));
	if (!kinds || (!attr->sample_period && attr->sample_type & PERF_SAMPLE_READ))
		return 0;
	if (!pmu_capability(pmu, "branches"))
		return refuse(event->miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "this CPU has no branch stack");
	if (type & PERF_SAMPLE_BRANCH_CALL_STACK && kinds & (PERF_SAMPLE_BRANCH_CALL_STACK - 1))
		return refuse_as_invalid(
			event->miss,
			"call-stack mode cannot be combined with other branch filters");
	event->config.uses_branch_stack = true;
	if (pmu->shares_branch_filter)
		event->config.claim.branch_filter = branch_filter(attr);
	return 0;
}

static int claim_topdown(struct newcomer *event)
{
	const struct perf_event_attr *attr = event->attr;
	const uint64_t metrics_offered = (uint64_t)newcomer_pmu(event)->topdown_metrics;
	const uint64_t code = attr->config & X86_EVENT_AND_UMASK,
		       metric = (code - TOPDOWN_FIRST_METRIC) >> 8;

	if (!metrics_offered || attr_is_generic(attr) || code & 0xff ||
	    (code != TOPDOWN_SLOTS && metric >= 8))
		return 0;
	if (attr->config1 || attr->config2 || attr->config & X86_EVENT_FLAGS)
		return refuse_as_invalid(event->miss, "topdown events take no filter or flag");
	if (code == TOPDOWN_SLOTS || metric >= metrics_offered)
		return 0;
	event->config.needs_leader = true;
	event->config.claim.counters = BIT(FIRST_TOPDOWN_COUNTER + metric);
	return 0;
}

static int claim_transactions(struct newcomer *event)
{
	const int counter = newcomer_pmu(event)->checkpoint_counter;

	if (counter < 0)
		return 0;
	const bool checkpointed = newcomer_term(event, "in_tx_cp");

	if ((checkpointed || newcomer_term(event, "in_tx")) &&
	    (event->attr->config & X86_ANY_THREAD || event->attr->precise_ip))
		return refuse(event->miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "transaction filters go with neither any=1 nor precise sampling");
	if (checkpointed)
		event->config.claim.counters &= BIT(counter);
	return 0;
}

static int configure(struct newcomer *event)
{
	TRY(check_precise(event));
	TRY(find_signal(event));
	claim_counters(event, false);
	TRY(claim_register(event));
	TRY(claim_branch_stack(event));
	TRY(claim_topdown(event));
	return claim_transactions(event);
}

static int check_target(struct newcomer *event)
{
	if (newcomer_pmu(event)->fixed_counters && !attr_is_generic(event->attr) &&
	    event->attr->config & X86_ANY_THREAD && !event->privileged &&
	    event->machine->kernel.paranoid > 0)
		return refuse(event->miss, -EACCES, REASON_PERMISSION,
			      "any=1 sees the other thread, which needs perf_event_paranoid at 0 "
			      "or below");
	return 0;
}

static int check_branch_counters(const struct newcomer *event, const struct group_entry *leader)
{
	uint64_t types = event->attr->branch_sample_type;
	int logging = 1;

	for (size_t i = 0; i < event->group_size; i++) {
		types |= event->group[i].attr->branch_sample_type;
		logging += event->group[i].config->logs_branch_counters;
	}
	if (types & PERF_SAMPLE_BRANCH_CALL_STACK)
		return refuse_as_invalid(event->miss,
					 "branch counters cannot be logged in call-stack mode");
	if (logging > pmu_capability(newcomer_pmu(event), "branch_counter_nr"))
		return refuse(event->miss, -EINVAL, REASON_TOO_MANY,
			      "the group already has as many events logging branch counters as the "
			      "CPU allows");
	if (!leader->config->uses_branch_stack)
		return refuse(event->miss, -EINVAL, REASON_NEEDS_LEADER,
			      "branch counters need a leader that samples a branch stack");
	return 0;
}

/* Linux 6.1, validate_group(): it compares the events that are there, and not the newcomer. */
static int check_one_kind_of_core(const struct newcomer *event)
{
	const struct pmu *first = NULL;

	for (size_t i = 0; i < event->group_size; i++) {
		const struct pmu *pmu = event->group[i].config->signal.pmu;

		if (pmu->driver != DRIVER_X86)
			continue;
		if (first && pmu != first)
			return refuse(event->miss, -EINVAL, REASON_MIXED_PMUS,
				      "its group already has events of both kinds of core");
		first = pmu;
	}
	return 0;
}

static int check_group(const struct newcomer *event)
{
	const struct group_entry itself = { .attr = event->attr, .config = &event->config };
	const struct group_entry *leader = event->group_size ? event->group : &itself;

	if (event->config.logs_branch_counters)
		TRY(check_branch_counters(event, leader));
	if (event->config.needs_leader &&
	    (leader->attr->config & X86_EVENT_AND_UMASK) != TOPDOWN_SLOTS)
		return refuse(event->miss, -EINVAL, REASON_NEEDS_LEADER,
			      "a topdown metric event must be in a group that `slots` leads");
	if (event->config.needs_leader &&
	    (event->attr->sample_period || leader->attr->sample_period))
		return refuse_as_invalid(event->miss, "topdown metric events cannot be sampled");
	return check_one_kind_of_core(event);
}

const struct driver_ops x86_driver = { .configure = configure,
				       .check_target = check_target,
				       .check_group = check_group,
				       .assign = assign_afresh };
