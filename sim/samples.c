/*
 * Sample records in the kernel's layout. There is one for each period that the event has counted.
 * Addresses are made up; branch counters follow the workload's rates.
 */
#include "sim/state.h"

#include <string.h>

/* What a ring buffer would still hold; older samples are reported as lost. */
enum { MAX_BACKLOG = 65536, MAX_BRANCHES = 64, MAX_RECORD_WORDS = 4096 };
#define CODE_ADDRESS UINT64_C(0x401000)
#define BRANCH_PREDICTED BIT(1)

/* The parts that follow the branch stack. Each is one word when it is empty. */
#define LATER_PARTS (~(uint64_t)(PERF_SAMPLE_REGS_USER - 1) & ~(uint64_t)PERF_SAMPLE_IDENTIFIER)

struct record {
	uint64_t words[MAX_RECORD_WORDS];
	size_t count;
};

static void put(struct record *record, bool present, uint64_t word)
{
	if (present)
		record->words[record->count++] = word;
}

static uint64_t halves(uint32_t first, uint32_t second)
{
	const uint32_t both[] = { first, second };
	uint64_t word;

	memcpy(&word, both, sizeof(word));
	return word;
}

static void finish(struct record *record, uint32_t type)
{
	const struct perf_event_header header = { type, PERF_RECORD_MISC_USER,
						  (uint16_t)(record->count * sizeof(uint64_t)) };

	memcpy(record->words, &header, sizeof(header));
}

static uint64_t branches_a_second(const struct sim *sim, const struct sim_event *event)
{
	struct perf_event_attr attr = event->attr;
	const struct task *task = event->context->task;
	struct signal signal;

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	if (signal_of(&attr, event->signal.pmu, &signal))
		return 0;
	const struct rate rate = rate_find(&sim->workloads, sim->machine, &signal, &attr,
					   task ? task->name : NULL, event->context->cpu);

	return rate_at(&rate, sim->now_ns);
}

/* The occurrences are spread evenly over the branches, and each field saturates. */
static uint64_t field_of(const struct sim *sim, const struct sim_event *event, uint64_t branch,
			 uint64_t branches, unsigned int width)
{
	const uint128 rate = rate_at(&event->rate, sim->now_ns);
	const uint128 count = rate * (branch + 1) / branches - rate * branch / branches;

	return event->state > STATE_OFF ? MIN(saturate(count), BIT(width) - 1) : 0;
}

static uint64_t counter_word(const struct sim *sim, const struct sim_event *leader, uint64_t branch,
			     uint64_t branches, bool *any)
{
	const unsigned int width =
		(unsigned int)MIN(pmu_capability(leader->home, "branch_counter_width"), 16);
	unsigned int shift = leader->logs_branch_counters ? width : 0;
	uint64_t word = shift ? field_of(sim, leader, branch, branches, width) : 0;

	FOR_EACH_MEMBER(member, leader) {
		if (member->logs_branch_counters && shift + width <= 64) {
			word |= field_of(sim, member, branch, branches, width) << shift;
			shift += width;
		}
	}
	*any = shift;
	return word;
}

static void put_branches(const struct sim *sim, const struct sim_event *event, uint64_t number,
			 struct record *record)
{
	const uint64_t branches = event->uses_branch_stack ? branches_a_second(sim, event) : 0;
	const uint64_t depth =
		branches
			? (uint64_t)MIN(pmu_capability(event->signal.pmu, "branches"), MAX_BRANCHES)
			: 0;

	put(record, true, depth);
	put(record,
	    event->uses_branch_stack &&
		    event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX,
	    0);
	for (uint64_t i = 0; i < depth; i++) {
		put(record, true, CODE_ADDRESS + 64 * (depth - i) - 16);
		put(record, true, CODE_ADDRESS + 64 * (depth - i));
		put(record, true, BRANCH_PREDICTED);
	}
	for (uint64_t i = 0; i < depth; i++) {
		bool any;
		const uint64_t word = counter_word(sim, event->leader,
						   (number * depth + i) % branches, branches, &any);

		put(record, any, word);
	}
}

static void build_sample(struct sim *sim, struct sim_event *event, uint64_t period,
			 struct record *record)
{
	const struct task *task = event->context->task;
	const uint64_t type = event->attr.sample_type;

	record->count = 1;
	put(record, type & PERF_SAMPLE_IDENTIFIER, event->id);
	put(record, type & PERF_SAMPLE_IP, CODE_ADDRESS);
	put(record, type & PERF_SAMPLE_TID,
	    task ? halves((uint32_t)task->process, (uint32_t)task->pid) : 0);
	put(record, type & PERF_SAMPLE_TIME, sim->now_ns);
	put(record, type & PERF_SAMPLE_ADDR, 0);
	put(record, type & PERF_SAMPLE_ID, event->id);
	put(record, type & PERF_SAMPLE_STREAM_ID, event->id);
	put(record, type & PERF_SAMPLE_CPU, halves((uint32_t)event->context->cpu, 0));
	put(record, type & PERF_SAMPLE_PERIOD, period);
	if (type & PERF_SAMPLE_READ) {
		const int bytes =
			event_read(sim, event, record->words + record->count, MAX_READ_BYTES);

		record->count += (size_t)MAX(bytes, 0) / sizeof(uint64_t);
	}
	put(record, type & PERF_SAMPLE_CALLCHAIN, 0);
	put(record, type & PERF_SAMPLE_RAW, halves(4, 0));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(sim, event, event->sampled / period, record);
	for (int i = __builtin_popcountll(type & LATER_PARTS); i > 0; i--)
		put(record, true, 0);
	finish(record, PERF_RECORD_SAMPLE);
}

int event_samples(struct sim *sim, struct sim_event *event, uint64_t *words, size_t size)
{
	const struct totals totals = event_totals(sim, event);
	const uint64_t count = totals_count(&totals), wanted = event->attr.sample_period;
	const uint64_t period =
		event->attr.freq ? MAX(rate_at(&event->rate, sim->now_ns) / wanted, 1) : wanted;
	struct record record;
	size_t used = 0;

	while (count >= event->sampled && count - event->sampled >= period) {
		const uint64_t due = (count - event->sampled) / period,
			       taken = due > MAX_BACKLOG ? due - MAX_BACKLOG : 1;

		if (due > MAX_BACKLOG) {
			record.count = 1;
			put(&record, true, event->id);
			put(&record, true, taken);
			finish(&record, PERF_RECORD_LOST);
		} else {
			build_sample(sim, event, period, &record);
		}
		if ((used + record.count) * sizeof(uint64_t) > size)
			return used ? (int)(used * sizeof(uint64_t)) : -ENOSPC;
		memcpy(words + used, record.words, record.count * sizeof(uint64_t));
		used += record.count;
		event->sampled += taken * period;
	}
	return (int)(used * sizeof(uint64_t));
}
