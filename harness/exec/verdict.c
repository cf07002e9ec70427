/* Finds the groups that never ran, and words a line for each. */
#include "harness/exec/server.h"

#include <string.h>

static int record(struct server *server, const char *names, const struct cause *cause, int pid)
{
	for (size_t i = 0; i < server->findings.n; i++) {
		struct finding *known = &server->findings.v[i];

		if (known->reason == cause->reason && strcmp(known->names, names) == 0 &&
		    (cause->reason != REASON_WRONG_CPU || known->pid == pid)) {
			known->groups++;
			return 0;
		}
	}
	PUSH(server->arena, server->findings,
	     (struct finding){ arena_strdup(server->arena, names),
			       arena_strdup(server->arena, cause->text), cause->reason, pid, 1 });
	return 0;
}

static bool was_counted_elsewhere(const struct server *server, int pid)
{
	for (size_t i = 0; i < server->counted_pids.n; i++)
		if (server->counted_pids.v[i] == pid)
			return true;
	return false;
}

/* Tools open events just to see whether they can. Nobody reads those, or gives them time. */
static bool is_probe(const struct cause *cause, bool was_read)
{
	return !was_read && (cause->reason == REASON_DISABLED || cause->reason == REASON_SHORT_RUN);
}

/* A group is judged when the first of its events closes, since what is left of it might fit. */
int verdict_judge_group(struct server *server, int handle)
{
	const struct served_event *closing = &server->events.v[handle];
	const size_t first = closing->grouped ? 0 : (size_t)handle;
	const size_t end = closing->grouped ? server->events.n : first + 1;
	struct text names = { .arena = &server->scratch };
	struct cause worst = { FATE_COUNTED, REASON_NONE, 1, "" };
	bool was_read = false;
	size_t starved = 0;

	if (closing->judged)
		return 0;
	for (size_t i = first; i < end; i++)
		was_read |= server->events.v[i].open && server->events.v[i].was_read &&
			    server->events.v[i].group_id == closing->group_id;
	for (size_t i = first; i < end; i++) {
		struct served_event *event = &server->events.v[i];

		if (!event->open || event->group_id != closing->group_id)
			continue;
		const struct cause cause = sim_cause(server->sim, (int)i, &server->scratch);

		event->judged = true;
		if (cause.fate != FATE_NEVER && event->bound &&
		    !was_counted_elsewhere(server, event->pid))
			PUSH(server->arena, server->counted_pids, event->pid);
		if (cause.fate != FATE_NEVER || is_probe(&cause, was_read))
			continue;
		text_add(&names, "%s%s", starved ? "," : "", event->name);
		if (!starved++)
			worst = cause;
	}
	if (!starved)
		return 0;
	return record(server,
		      starved > 1 ? arena_printf(&server->scratch, "{%s}", text_get(&names))
				  : text_get(&names),
		      &worst, closing->pid);
}

/* An event for each CPU, or each kind of core, is how a task is followed: some must stay idle. */
int verdict_report(struct server *server)
{
	struct arena *arena = server->arena;

	for (size_t i = 0; i < server->findings.n; i++) {
		const struct finding *finding = &server->findings.v[i];

		if (finding->reason == REASON_WRONG_CPU &&
		    was_counted_elsewhere(server, finding->pid))
			continue;
		TRY(strings_push(arena, &server->outcome->never_ran,
				 arena_printf(arena, "%s never ran%s [%s]: %s", finding->names,
					      finding->groups > 1
						      ? arena_printf(arena, " (opened %zu times)",
								     finding->groups)
						      : "",
					      reason_names[finding->reason], finding->text)));
	}
	return arena_status(&server->scratch, 0);
}
