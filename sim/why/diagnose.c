#include "sim/why/diagnose.h"

#include "sim/pmu/trial.h"
#include "sim/why/rivalry.h"

#include <string.h>

/* NULL if memory ran out. */
static const struct miss *intern(struct miss_book *book, const struct miss *miss)
{
	const uint64_t hash = hash_bytes(miss, sizeof(*miss));

	FOR_EACH_WITH_HASH(const struct miss, known, &book->misses, hash)
		if (memcmp(known, miss, sizeof(*miss)) == 0)
			return known;
	struct miss *copy = arena_alloc(book->arena, 1, sizeof(*copy));

	if (!copy || hashtable_add(&book->misses, hash, copy)) {
		book->arena->failed = true;
		return NULL;
	}
	*copy = *miss;
	return copy;
}

void miss_book_free(struct miss_book *book)
{
	hashtable_free(&book->misses);
}

static void probe(const struct sched_failure *failure, struct miss *miss)
{
	const struct link *cpu_wide = &failure->cpu_pmu->own.on[FLEXIBLE];
	struct hw_event events[MAX_COUNTERS + 1];
	struct trial trial;

	trial_init_like(&trial, &failure->cpu_pmu->hw);
	trial_probe(&trial, events, group_hw_events(failure->leader, false, events), miss);
	if (failure->first_in_pass && event_context(failure->leader)->task &&
	    !list_is_empty(cpu_wide) && miss->obstacle == OBSTACLE_COUNTERS) {
		miss->reason = REASON_BLOCKED;
		miss->culprit = event_label(OWNER(cpu_wide->next, struct sim_event, in_on));
	}
}

static struct miss diagnose(const struct sched_failure *failure)
{
	const struct cpu_pmu *cpu_pmu = failure->cpu_pmu;
	struct miss miss = { .pmu = cpu_pmu->pmu, .first_in_pass = failure->first_in_pass };

	if (failure->behind) {
		miss.reason = REASON_BLOCKED;
		miss.culprit = event_label(failure->behind);
	} else if (failure->excluded) {
		miss.reason = REASON_EXCLUSIVE;
		miss.culprit = cpu_pmu->exclusive ? event_label(cpu_pmu->exclusive) : NULL;
		miss.needs_whole_pmu = failure->needs_whole_pmu;
	} else if (!failure->first_in_pass || !miss_if_stuck(cpu_pmu, failure->leader, &miss)) {
		probe(failure, &miss);
	}
	return miss;
}

/* Nothing but rotation happens within a generation, so one miss of each kind is enough. */
static bool is_known(const struct sched_failure *failure)
{
	const struct sim_event *leader = failure->leader;
	const struct miss *miss = leader->miss;

	return miss && event_rank(leader) == FLEXIBLE &&
	       ((leader->miss_generation == failure->cpu_pmu->generation &&
		 miss->first_in_pass >= failure->first_in_pass) ||
		(leader->miss_stands && miss->first_in_pass && !failure->first_in_pass));
}

void miss_book_note(void *book, const struct sched_failure *failure)
{
	struct sim_event *leader = failure->leader;
	struct pmu_context *pass = event_pass_context(leader);

	if (!is_known(failure)) {
		const struct miss miss = diagnose(failure);

		leader->miss = intern(book, &miss);
		leader->miss_generation = failure->cpu_pmu->generation;
	}
	leader->miss_stands = leader->miss;
	const bool stuck = leader->miss && leader->miss->first_in_pass;

	if (event_rank(leader) == FLEXIBLE && (stuck || !pass->blocker_is_stuck)) {
		pass->blocker = event_label(leader);
		pass->blocker_is_stuck = stuck;
	}
}
