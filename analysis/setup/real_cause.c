/* Why an event did not count on the real machine, by rehearsing the run on its likeness. */
#include "analysis/setup/backend.h"

#include <inttypes.h>

/* A task that slept has no enabled time either, and that is no failure of a flexible event. */
static bool starved(const struct session *session, size_t event)
{
	const struct event *own = &session->list->events.v[event];
	const size_t leader = session->outcomes[event].leader;
	bool waited = session->list->events.v[leader].attr.pinned, opened = false;

	if (own->tool || own->implied || !own->pmu || !pmu_has_counters(own->pmu))
		return false;
	for (size_t t = 0; t < session->targets.n; t++) {
		const struct site *site = session_site(session, event, t);

		if (site->handle < 0)
			continue;
		if (site->reading.running_ns)
			return false;
		opened = true;
		waited |= site->reading.enabled_ns > 0;
	}
	return opened && waited;
}

/* On a hybrid machine, a task that stays on one kind of core leaves the other's event idle. */
static bool twin_ran(const struct session *session, const size_t *twins, size_t event)
{
	const struct pmu *pmu = session->list->events.v[event].pmu;

	for (size_t e = twins[event]; pmu && pmu->lists_cpus && e != event; e = twins[e])
		for (size_t t = 0; t < session->targets.n; t++)
			if (session_site(session, e, t)->reading.running_ns)
				return true;
	return false;
}

/* The list as it was opened, which a plan may have changed from what was written. */
static const char *spell_list(struct arena *arena, const struct event_list *list)
{
	struct text text = { .arena = arena };

	for (size_t i = 0; i < list->items.n; i++) {
		const struct item *item = &list->items.v[i];
		const bool last = i + 1 == list->items.n || item[1].set != item->set;

		text_add(&text, "%s%s%s", i ? "," : "", item->braced && item->set == i ? "{" : "",
			 item->text);
		if (item->braced && last)
			text_add(&text, "}%s%s", *item->set_modifiers ? ":" : "",
				 item->set_modifiers);
	}
	return text_get(&text);
}

/* The cgroup of each event, or those that the events are repeated for. */
static const char *spell_cgroups(struct arena *arena, const struct stat_run *run)
{
	const struct selection *selection = run->selection;
	const bool each = run->request->each_cgroup.n;
	struct text text = { .arena = arena };

	text_add(&text, "--%s=", each ? "for-each-cgroup" : "cgroup");
	for (size_t e = 0; e < selection->list.events.n;
	     e += each ? selection->events_per_copy : 1) {
		const char *path = selection->list.events.v[e].cgroup_path;

		text_add(&text, "%s%s", e ? "," : "", path ? path : "");
	}
	return text_get(&text);
}

/* A task's events take turns only while it is on a CPU, which may be little of the run. */
static uint64_t busy_ns(const struct stat_run *run)
{
	const struct session *session = &run->session;
	uint64_t longest = 0;

	for (size_t e = 0; !run->selection->cpu_wide && e < session->list->events.n; e++)
		for (size_t t = 0; t < session->targets.n; t++)
			longest = MAX(longest, session_site(session, e, t)->reading.enabled_ns);
	return longest ? longest : run->last_report_ns - run->start_ns;
}

static int rehearse_alike(struct rehearsal *rehearsal, struct catalog *likeness,
			  const struct stat_run *run, struct arena *arena, struct diag *diag)
{
	const struct request *request = run->request;
	const int task_cpu = request_task_cpu(request, likeness->machine);
	strings args = { 0 };

	PUSH(arena, args,
	     arena_printf(arena, "--event=%s", spell_list(arena, &run->selection->list)));
	PUSH(arena, args, arena_printf(arena, "--duration=%" PRIu64 "ns", busy_ns(run)));
	if (run->selection->cpu_wide)
		PUSH(arena, args,
		     request->cpu_list ? arena_printf(arena, "--cpu=%s", request->cpu_list) : "-a");
	else if (task_cpu >= 0)
		PUSH(arena, args, arena_printf(arena, "--task-cpu=%d", task_cpu));
	if (run->selection->cgroups.n)
		PUSH(arena, args, spell_cgroups(arena, run));
	if (request->shared)
		PUSH(arena, args, "--bpf-counters");
	TRY(arena_status(arena, 0));
	return rehearse(rehearsal, likeness, args.v, args.n, diag);
}

/* A cgroup's clock runs only while one of its tasks does. */
static bool cgroup_was_idle(const struct stat_run *run, size_t event)
{
	const struct session *session = &run->session;
	const struct outcome *head = &session->outcomes[session->outcomes[event].leader];
	const struct event *leader = &session->list->events.v[session->outcomes[event].leader];
	bool opened = false;

	/* These have no enabled time for other reasons. */
	if (!leader->cgroup || leader->attr.pinned || head->refused_member != SIZE_MAX ||
	    run->request->start_disabled)
		return false;
	for (size_t t = 0; t < session->targets.n; t++) {
		if (session_site(session, event, t)->reading.enabled_ns)
			return false;
		opened |= session_site(session, event, t)->handle >= 0;
	}
	return opened;
}

static struct cause idle_cgroup(struct arena *arena, const struct event *event)
{
	return (struct cause){
		FATE_NEVER, REASON_IDLE_CGROUP, 0,
		arena_printf(arena,
			     "no task of the cgroup %s ran on the CPUs that it was counted on.",
			     event->cgroup_path)
	};
}

int real_stat_causes(struct setup *setup, const struct stat_run *run, struct arena *arena,
		     struct cause **out)
{
	const struct event_list *list = &run->selection->list;
	struct rehearsal alike = { 0 };
	struct catalog *likeness;
	struct diag unused;

	ALLOC(arena, *out, list->events.n);
	int err = setup_likeness(setup, &likeness, &unused);

	if (!err)
		err = rehearse_alike(&alike, likeness, run, arena, &unused);
	for (size_t e = 0; e < list->events.n; e++) {
		if (cgroup_was_idle(run, e)) {
			(*out)[e] = idle_cgroup(arena, &list->events.v[e]);
		} else if (!err && alike.selection.list.events.n == list->events.n) {
			(*out)[e] = simulated_stat_cause(&alike.stat, e, arena);
			(*out)[e].text = arena_strdup(arena, (*out)[e].text);
		}
	}
	rehearsal_free(&alike);
	return arena_status(arena, err == -ENOMEM ? err : 0);
}

/* The rehearsal is believed only where it shows what really happened. */
static int tell(const struct session *real, const indices *failed, const struct cause *causes,
		struct arena *arena, strings *lines)
{
	const char *unexplained = NULL;
	struct map said = { 0 };
	bool watchdog = false;

	for (size_t i = 0; i < failed->n; i++) {
		const char *name = event_title(arena, &real->list->events.v[failed->v[i]]);
		const struct cause cause = causes[failed->v[i]];

		if (cause.fate != FATE_NEVER) {
			unexplained = unexplained ? unexplained : name;
		} else if (!map_get(&said, cause.text, NULL)) {
			TRY(map_put(arena, &said, cause.text, 0));
			PUSH(arena, *lines,
			     arena_printf(arena, "%s was not counted (%s): %s", name,
					  reason_names[cause.reason], cause.text));
			watchdog |= cause.reason == REASON_WATCHDOG;
		}
	}
	if (watchdog)
		PUSH(arena, *lines,
		     "Try disabling the NMI watchdog: `sudo sysctl kernel.nmi_watchdog=0`.");
	if (unexplained)
		PUSH(arena, *lines,
		     arena_printf(
			     arena,
			     "%s was not counted, and a simulation of this machine does not "
			     "show why. The task may have run too briefly, or another user may "
			     "have held the counters: `pmusim who` says who does now.",
			     unexplained));
	return 0;
}

int real_stat_summarise(struct setup *setup, const struct stat_run *run, struct arena *arena,
			strings *lines)
{
	const struct session *session = &run->session;
	indices failed = { 0 };
	bool any_starved = false;
	struct cause *causes;
	size_t *twins;

	if (!run->tally.cells || !session->sites)
		return 0;
	TRY(event_list_link_twins(session->list, &twins));
	ALLOC(arena, causes, session->list->events.n);
	for (size_t e = 0; e < session->list->events.n; e++) {
		const bool idle = cgroup_was_idle(run, e);

		if (!(idle || starved(session, e)) || twin_ran(session, twins, e))
			continue;
		PUSH(arena, failed, e);
		if (idle)
			causes[e] = idle_cgroup(arena, &session->list->events.v[e]);
		any_starved |= !idle;
	}
	if (any_starved)
		TRY(real_stat_causes(setup, run, arena, &causes));
	return arena_status(arena, tell(session, &failed, causes, arena, lines));
}
