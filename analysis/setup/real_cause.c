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
static bool twin_ran(const struct session *session, size_t event)
{
	const struct event *events = session->list->events.v;

	for (size_t e = 0; events[event].pmu->lists_cpus && e < session->list->events.n; e++)
		for (size_t t = 0; events[e].item == events[event].item && t < session->targets.n;
		     t++)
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

static int rehearse_alike(struct rehearsal *rehearsal, struct catalog *likeness,
			  const struct stat_run *run, struct arena *arena, struct diag *diag)
{
	const struct request *request = run->request;
	const char *args[] = {
		"-e",
		spell_list(arena, &run->selection->list),
		"--duration",
		arena_printf(arena, "%" PRIu64 "ns", run->last_report_ns - run->start_ns),
		"-a",
	};

	if (request->cpu_list)
		args[4] = arena_printf(arena, "--cpu=%s", request->cpu_list);
	else if (!run->selection->cpu_wide)
		args[4] = arena_printf(
			arena, "--task-cpu=%d",
			request->task_cpu < 0 ? cpuset_next(&likeness->machine->hardware.online, -1)
					      : request->task_cpu);
	TRY(arena_status(arena, 0));
	return rehearse(rehearsal, likeness, args, COUNT_OF(args), diag);
}

/* The rehearsal is believed only where it shows what really happened. */
static int compare(const struct session *real, const indices *failed, const struct rehearsal *alike,
		   struct arena *arena, strings *lines)
{
	const bool same_list = alike && alike->selection.list.events.n == real->list->events.n;
	const char *unexplained = NULL;
	struct map said = { 0 };
	bool watchdog = false;

	for (size_t i = 0; i < failed->n; i++) {
		const char *name = real->list->events.v[failed->v[i]].name;
		const struct cause cause =
			same_list ? simulated_stat_cause(&alike->stat, failed->v[i], arena)
				  : (struct cause){ 0 };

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
	struct rehearsal alike = { 0 };
	struct catalog *likeness;
	indices failed = { 0 };
	struct diag unused;

	for (size_t e = 0; run->tally.cells && session->sites && e < session->list->events.n; e++)
		if (starved(session, e) && !twin_ran(session, e))
			PUSH(arena, failed, e);
	if (!failed.n)
		return 0;
	int err = setup_likeness(setup, &likeness, &unused);

	if (!err)
		err = rehearse_alike(&alike, likeness, run, arena, &unused);
	if (err != -ENOMEM)
		err = compare(session, &failed, err ? NULL : &alike, arena, lines);
	rehearsal_free(&alike);
	return arena_status(arena, err);
}
