/* What each kind of driver accepts at open, and what it then asks of the hardware. */
#include "sim/state.h"

#include <string.h>

#define X86_ANY_THREAD BIT(21)
#define X86_EVENT_AND_UMASK UINT64_C(0xffff)
#define BRANCH_LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)

enum { UNCORE_FIXED_EVENT = 0xff, UNCORE_FIRST_FREE_RUNNING = 0x10, ARM_CHAIN = 0x1e };

int signal_of(const struct perf_event_attr *attr, const struct pmu *pmu, struct signal *out)
{
	*out = (struct signal){ pmu, attr->config & pmu->config_mask,
				pmu_is_software(pmu) ? 0 : attr->config1 };
	if (pmu->driver == DRIVER_ARM) /* config1 holds only options there */
		out->config1 = 0;
	if (!attr_is_generic(attr))
		return 0;
	const struct table_entry *entry = pmu_table_entry(pmu, attr->type, attr->config);

	if (!entry)
		return -EINVAL;
	*out = (struct signal){ pmu, entry->encoding.config[0] & pmu->config_mask,
				entry->encoding.config[1] };
	return entry->err;
}

static uint64_t term(const struct pmu *pmu, const char *name, uint64_t config, uint64_t config1)
{
	const struct format *format = pmu_format(pmu, name);
	const struct encoding encoding = { { config, config1 } };

	return format ? format_get(format, &encoding) : 0;
}

static const struct constraint *find_constraint(const struct signal *signal, unsigned int precise)
{
	const struct pmu *pmu = signal->pmu;
	const struct format *format = pmu->constraints.n ? pmu_format(pmu, "event") : NULL;
	const struct encoding encoding = { { signal->config } };
	const uint64_t event = format ? format_get(format, &encoding) : signal->config & 0xff;
	const bool plain = !(signal->config &
			     ~(X86_EVENT_AND_UMASK | X86_ANY_THREAD | (format ? format->bits : 0)));

	for (size_t i = 0; i < pmu->constraints.n; i++) {
		const struct constraint *rule = &pmu->constraints.v[i];

		if (event >= (uint64_t)rule->first_event && event <= (uint64_t)rule->last_event &&
		    (rule->umask < 0 || (uint64_t)rule->umask == (signal->config >> 8 & 0xff)) &&
		    (plain || !rule->exact) && (int)precise >= rule->precise)
			return rule;
	}
	return NULL;
}

static void claim_counters(const struct machine *machine, struct sim_event *event, bool pair)
{
	const struct pmu *pmu = event->signal.pmu;
	const struct constraint *rule = find_constraint(&event->signal, event->attr.precise_ip);
	const uint64_t general = BIT(pmu->counters) - 1, fixed = (BIT(pmu->fixed_counters) - 1)
								 << FIRST_FIXED_COUNTER;
	struct hw_event *claim = &event->claim;

	claim->counters = rule ? rule->counters & (general | fixed) : general;
	claim->pair = pair || (rule && rule->pair);
	claim->overlap = rule && rule->overlap;
	claim->corrupts_sibling = rule && rule->corrupts_sibling && machine->hardware.smt;
	if (claim->pair) /* an even counter that has a next one */
		claim->counters &= fixed | (general >> 1 & UINT64_C(0x55555555));
}

static int claim_register(struct sim_event *event, struct miss *miss)
{
	const struct signal *signal = &event->signal;
	const struct register_use *uses = signal->pmu->registers.v;
	struct hw_event *claim = &event->claim;

	for (size_t i = 0; i < signal->pmu->registers.n; i++) {
		if (uses[i].code != (signal->config & X86_EVENT_AND_UMASK))
			continue;
		if (signal->config1 & ~uses[i].valid_bits)
			return refuse(miss, -EINVAL, REASON_UNSUPPORTED,
				      "its config1 has bits that its extra register does not have");
		claim->register_value = signal->config1;
		claim->register_index = claim->alternate_register = (int16_t)uses[i].index;
		for (size_t other = 0; other < signal->pmu->registers.n; other++)
			if (uses[other].index == uses[i].alternate &&
			    !(signal->config1 & ~uses[other].valid_bits))
				claim->alternate_register = (int16_t)uses[i].alternate;
		break;
	}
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

static int claim_branch_stack(struct sim_event *event, struct miss *miss)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct pmu *pmu = event->signal.pmu;
	const uint64_t type = attr->branch_sample_type;
	const uint64_t kinds =
		type & ~(uint64_t)(PERF_SAMPLE_BRANCH_PLM_ALL | PERF_SAMPLE_BRANCH_COUNTERS);

	event->uses_branch_stack =
		kinds && (attr->sample_period || !(attr->sample_type & PERF_SAMPLE_READ));
	if (type & PERF_SAMPLE_BRANCH_COUNTERS && pmu->shares_branch_filter) {
		const int loggers = pmu_capability(pmu, "branch_counter_nr");

		if (!loggers)
			return refuse(miss, -EINVAL, REASON_UNSUPPORTED,
				      "this CPU cannot log branch counters");
		if (attr->config & ~X86_EVENT_AND_UMASK)
			return refuse(
				miss, -EINVAL, REASON_INVALID,
				"an event that logs branch counters may set only event and umask");
		event->logs_branch_counters = true;
		event->claim.counters &= BIT(MIN(loggers, MAX_GENERAL_COUNTERS)) - 1;
	}
	if (!event->uses_branch_stack)
		return 0;
	if (!pmu_capability(pmu, "branches"))
		return refuse(miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "this CPU has no branch stack");
	if (type & PERF_SAMPLE_BRANCH_CALL_STACK && kinds & (PERF_SAMPLE_BRANCH_CALL_STACK - 1))
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "call-stack mode cannot be combined with other branch filters");
	if (pmu->shares_branch_filter)
		event->claim.branch_filter = branch_filter(attr);
	return 0;
}

static int claim_topdown(struct sim_event *event, struct miss *miss)
{
	const struct perf_event_attr *attr = &event->attr;
	const uint64_t code = attr->config & X86_EVENT_AND_UMASK,
		       metric = (code - TOPDOWN_FIRST_METRIC) >> 8;

	if (!event->signal.pmu->topdown_metrics || attr_is_generic(attr) || code & 0xff ||
	    (code != TOPDOWN_SLOTS && metric >= 8))
		return 0;
	if (attr->config1 || attr->config2 || attr->config & UINT64_C(0x3ffac0000))
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "topdown events take no filter or flag");
	if (code == TOPDOWN_SLOTS || metric >= (uint64_t)event->signal.pmu->topdown_metrics)
		return 0;
	event->needs_leader = true;
	event->claim.counters = BIT(FIRST_TOPDOWN_COUNTER + metric);
	return 0;
}

static int claim_x86(const struct machine *machine, struct sim_event *event, struct miss *miss)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct pmu *pmu = event->signal.pmu;
	const uint64_t config = event->signal.config;

	claim_counters(machine, event, false);
	TRY(claim_register(event, miss));
	TRY(claim_branch_stack(event, miss));
	TRY(claim_topdown(event, miss));
	if (pmu->checkpoint_counter < 0)
		return 0;
	const bool checkpointed = term(pmu, "in_tx_cp", config, 0);

	if ((checkpointed || term(pmu, "in_tx", config, 0)) &&
	    (attr->config & X86_ANY_THREAD || attr->precise_ip))
		return refuse(miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "transaction filters go with neither any=1 nor precise sampling");
	if (checkpointed)
		event->claim.counters &= BIT(pmu->checkpoint_counter);
	return 0;
}

static int claim_arm(const struct machine *machine, struct sim_event *event, struct miss *miss)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct pmu *pmu = event->signal.pmu;

	if (attr->branch_sample_type)
		return refuse(miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "this CPU has no branch stack");
	if (event->signal.config == ARM_CHAIN)
		return refuse(
			miss, -EINVAL, REASON_UNSUPPORTED,
			"the CHAIN event is the driver's own; ask for a 64-bit count with long=1");
	if (attr->exclude_idle)
		return refuse(miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "this PMU cannot leave idle time out");
	if (term(pmu, "threshold", attr->config, attr->config1) >
	    (uint64_t)pmu_capability(pmu, "threshold_max"))
		return refuse(miss, -EINVAL, REASON_UNSUPPORTED,
			      "its threshold is above this PMU's threshold_max");
	claim_counters(machine, event, term(pmu, "long", attr->config, attr->config1));
	return 0;
}

static int claim_uncore(const struct machine *machine, struct sim_event *event, struct miss *miss)
{
	const struct pmu *pmu = event->signal.pmu;
	const uint64_t config = event->attr.config;

	claim_counters(machine, event, false);
	if (pmu->driver != DRIVER_UNCORE || (config & 0xff) != UNCORE_FIXED_EVENT)
		return 0;
	if (config >> 8 >= UNCORE_FIRST_FREE_RUNNING)
		return refuse(miss, -EINVAL, REASON_UNSUPPORTED,
			      "this box has no free-running counter");
	if (config != UNCORE_FIXED_EVENT)
		return 0;
	/* The client C-boxes have one clock counter between them, which the first box serves. */
	const char *number = pmu->name + strlen(pmu->family);

	if (!pmu->fixed_counters ||
	    (pmu->one_fixed_counter && *number && strcmp(number, "_0") != 0))
		return refuse(miss, -EINVAL, REASON_UNSUPPORTED,
			      "this box has no fixed counter for the clock");
	event->claim.counters = BIT(FIRST_FIXED_COUNTER);
	return 0;
}

/* A free-running counter exists if sysfs names it. */
static int check_listed(const struct signal *signal, struct miss *miss)
{
	const aliases *lists[] = { &signal->pmu->aliases, &signal->pmu->catalog };
	struct diag unused;

	for (size_t l = 0; l < COUNT_OF(lists); l++) {
		for (size_t i = 0; i < lists[l]->n; i++) {
			struct encoding encoding = { 0 };

			if (!pmu_encode(signal->pmu, lists[l]->v[i].terms, &encoding, NOWHERE,
					&unused) &&
			    encoding.config[0] == signal->config)
				return 0;
		}
	}
	return refuse(miss, -EINVAL, REASON_UNSUPPORTED, "this PMU has no such counter");
}

static int check_precise(const struct perf_event_attr *attr, const struct pmu *pmu,
			 struct miss *miss)
{
	if (pmu->driver != DRIVER_X86 || !attr->precise_ip)
		return 0;
	if ((int)attr->precise_ip > pmu_capability(pmu, "max_precise"))
		return refuse(miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "this PMU cannot be that precise (the p modifier)");
	if (!attr->sample_period)
		return refuse(
			miss, -EINVAL, REASON_UNSUPPORTED,
			"precision (the p modifier) is for sampling, and this event only counts");
	return 0;
}

int driver_claim(const struct machine *machine, const struct pmu *pmu, struct sim_event *event,
		 struct miss *miss)
{
	const struct perf_event_attr *attr = &event->attr;

	event->claim = (struct hw_event){ .owner = event,
					  .register_index = NO_REGISTER,
					  .alternate_register = NO_REGISTER,
					  .counter = NO_COUNTER,
					  .last_counter = NO_COUNTER };
	miss->pmu = pmu;
	TRY(check_precise(attr, pmu, miss));
	const int err = signal_of(attr, pmu, &event->signal);

	if (err)
		return refuse(miss, err, REASON_UNSUPPORTED, "this CPU has no such generic event");
	switch (pmu->driver) {
	case DRIVER_X86:
		return claim_x86(machine, event, miss);
	case DRIVER_ARM:
		return claim_arm(machine, event, miss);
	case DRIVER_UNCORE:
	case DRIVER_UNCORE_AMD:
		return claim_uncore(machine, event, miss);
	case DRIVER_SOFTWARE:
		if (attr->branch_sample_type)
			return refuse(miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
				      "software events have no branch stack");
		return attr->config < NR_SOFTWARE_EVENTS
			       ? 0
			       : refuse(miss, -ENOENT, REASON_UNSUPPORTED,
					"there is no such software event");
	case DRIVER_NONE:
		return refuse(miss, -EOPNOTSUPP, REASON_UNSUPPORTED,
			      "pmusim does not model this PMU");
	default:
		return check_listed(&event->signal, miss);
	}
}

/* An uncore or energy event is moved to the CPU that stands for its domain. */
static int find_domain(const struct machine *machine, const struct pmu *pmu,
		       struct sim_event *event, struct miss *miss)
{
	if (cpuset_has(&pmu->cpus, event->cpu))
		return 0;
	FOR_EACH_CPU(cpu, &pmu->cpus) {
		if (!machine_same_domain(machine, pmu->scope, cpu, event->cpu))
			continue;
		if (pmu->driver != DRIVER_RESIDENCY)
			event->cpu = cpu;
		return 0;
	}
	return refuse(miss, -ENODEV, REASON_WRONG_CPU, "this PMU belongs to another socket");
}

static int init_on(const struct machine *machine, const struct pmu *pmu, struct sim_event *event,
		   bool for_task, struct miss *miss)
{
	const struct perf_event_attr *attr = &event->attr;
	const bool filters = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
			     attr->exclude_idle || attr->exclude_host || attr->exclude_guest;

	miss->pmu = pmu;
	if (pmu_is_core(pmu) && event->cpu >= 0 && !cpuset_has(&pmu->cpus, event->cpu))
		return refuse(miss, -ENOENT, REASON_WRONG_CPU,
			      "its PMU belongs to the other kind of core");
	TRY(driver_claim(machine, pmu, event, miss));
	if (pmu_is_core(pmu) || pmu->driver == DRIVER_SOFTWARE)
		return 0;
	if (pmu_needs_cpu(pmu) && event->cpu >= 0)
		TRY(find_domain(machine, pmu, event, miss));
	if (pmu_needs_cpu(pmu) && for_task)
		return refuse(miss, -EINVAL, REASON_NEEDS_CPU,
			      "its PMU counts for a part of the machine, never for a task: it "
			      "needs -a or -C");
	if (filters)
		return refuse(miss, -EINVAL, REASON_INVALID,
			      "its PMU cannot tell privilege levels apart, so it takes no u, k, h, "
			      "G, H or I modifier");
	if (attr->sample_period)
		return refuse(miss, pmu->driver == DRIVER_UNCORE_AMD ? -EOPNOTSUPP : -EINVAL,
			      REASON_UNSUPPORTED, "its PMU has no interrupt, so it cannot sample");
	return 0;
}

int driver_init(const struct machine *machine, struct sim_event *event, bool for_task,
		bool privileged, struct miss *miss)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct pmu *pmu = machine_pmu_for(machine, attr, event->cpu);
	int err = pmu ? init_on(machine, pmu, event, for_task, miss)
		      : refuse(miss, -ENOENT, REASON_UNSUPPORTED,
			       "this machine has no PMU of that type");

	/* Linux 6.12, perf_init_event(): a generic event that names no PMU is offered to each in
	 * turn. */
	const uint32_t named = (uint32_t)(attr->config >> EXTENDED_TYPE_SHIFT);

	for (size_t i = 0; err == -ENOENT && attr_is_generic(attr) &&
			   i < machine->hardware.pmus.n && !machine_pmu_of_type(machine, named);
	     i++) {
		const struct pmu *other = &machine->hardware.pmus.v[i];

		if (other != pmu && pmu_is_core(other) &&
		    (event->cpu < 0 || cpuset_has(&other->cpus, event->cpu)))
			err = init_on(machine, other, event, for_task, miss);
	}
	if (!err && event->signal.pmu->driver == DRIVER_X86 && event->signal.pmu->fixed_counters &&
	    !attr_is_generic(attr) && attr->config & X86_ANY_THREAD && !privileged &&
	    machine->kernel.paranoid > 0)
		return refuse(miss, -EACCES, REASON_PERMISSION,
			      "any=1 sees the other thread, which needs perf_event_paranoid at 0 "
			      "or below");
	return err;
}
