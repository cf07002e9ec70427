#include "sim/fit.h"

#include "sim/state.h"

void fit_init(struct fit *fit, struct sim *sim, const struct pmu *pmu, int cpu)
{
	const struct lane *lane = sim->cpus[cpu].lanes[pmu_index(sim, pmu)];

	*fit = (struct fit){ .pmu = pmu,
			     .closed = lane && lane->exclusive && lane->exclusive->attr.pinned };
	for (size_t i = 0; lane && i < lane->bank.count; i++)
		if (lane->bank.on[i]->owner->leader->attr.pinned)
			fit->pinned[fit->nr_pinned++] = *lane->bank.on[i];
}

void fit_add_flexible(struct fit *fit, struct sim *sim, int cpu)
{
	const struct lane *lane = sim->cpus[cpu].lanes[pmu_index(sim, fit->pmu)];

	for (size_t i = 0; lane && i < lane->bank.count; i++)
		if (!lane->bank.on[i]->owner->leader->attr.pinned)
			fit->pinned[fit->nr_pinned++] = *lane->bank.on[i];
}

int fit_claim(const struct sim *sim, const struct perf_event_attr *attr, const struct pmu *pmu,
	      struct hw_event *out)
{
	struct sim_event event = { .attr = *attr };
	struct miss unused;

	event.attr.sample_period = 0;
	TRY(driver_claim(sim->machine, pmu, &event, &unused));
	*out = event.claim;
	out->owner = NULL;
	return pmu_has_counters(pmu) && !out->counters ? -EINVAL : 0;
}

bool fit_together(const struct fit *fit, const struct hw_event *const *claims, size_t count)
{
	struct trial trial;

	trial_init(&trial, fit->pmu, false);
	if (fit->halved) /* on a counter that no general event wants, since any may be the one */
		trial.bank.sibling_corrupting = BIT(MAX_COUNTERS - 1);
	for (size_t i = 0; i < fit->nr_pinned; i++) {
		trial.copies[i] = fit->pinned[i];
		trial.bank.on[trial.bank.count++] = &trial.copies[i];
	}
	return !fit->closed && !trial_add(&trial, claims, count);
}

/* Each member is validated as it is opened, so every beginning of the group must fit too. */
bool fit_group(const struct fit *fit, const struct hw_event *const *claims, size_t count)
{
	struct trial trial;

	if (!fit_together(fit, claims, count))
		return false;
	trial_init(&trial, fit->pmu, true);
	for (size_t i = 0; fit->pmu->validates_groups && i < count; i++)
		if (trial_add(&trial, &claims[i], 1))
			return false;
	return true;
}

/* Registers, pairs and the SMT limit do not depend on the order; only the choice of counters does.
 */
bool fit_conceivable(const struct fit *fit, const struct hw_event *const *claims, size_t count)
{
	const struct hw_event *all[2 * MAX_COUNTERS];
	struct trial trial;
	int general = 0;

	if (fit->closed || count + fit->nr_pinned > MAX_COUNTERS)
		return false;
	for (size_t i = 0; i < count + fit->nr_pinned; i++) {
		all[i] = i < fit->nr_pinned ? &fit->pinned[i] : claims[i - fit->nr_pinned];
		general += all[i]->counters <= GENERAL_COUNTERS ? 1 + all[i]->pair : 0;
	}
	trial_init(&trial, fit->pmu, false);
	const enum obstacle obstacle = trial_add(&trial, all, count + fit->nr_pinned);

	if (obstacle != OBSTACLE_COUNTERS)
		return !obstacle;
	return general <= fit->pmu->counters && matching_exists(all, count + fit->nr_pinned);
}
