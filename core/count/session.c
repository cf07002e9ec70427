/* Enables, disables and reads the groups of an open session. */
#include "core/count/session.h"

#include <string.h>

int session_store(const struct session *s, size_t leader, size_t target, const uint64_t *words,
		  int bytes)
{
	const struct outcome *head = &s->outcomes[leader];
	struct readout readout;

	if (bytes <= 0) /* none at all is a pinned group in its error state */
		return bytes;
	TRY(readout_decode(session_read_format(s, leader), words, (size_t)bytes, &readout));
	if (readout.count != head->members) /* perf discards a group that lacks a member */
		return 0;
	for (size_t e = leader; e < head->group_end; e++) {
		if (s->outcomes[e].leader != leader)
			continue;
		session_site(s, e, target)->reading =
			(struct reading){ *readout.values, readout.enabled_ns, readout.running_ns };
		readout.values += readout.stride;
	}
	return 0;
}

static int note_failure(struct session *s, size_t leader, const char *verb, int err)
{
	if (err < 0) {
		s->failed_verb = verb;
		s->failed_event = leader;
	}
	return err;
}

static int read_group(struct session *s, size_t leader, size_t t)
{
	const int handle = session_site(s, leader, t)->handle;
	const int bytes = s->backend->ops->read(s->backend, handle, s->buffer, s->buffer_bytes);

	return note_failure(s, leader, "read", session_store(s, leader, t, s->buffer, bytes));
}

static bool leads(const struct session *s, size_t e, size_t t)
{
	return s->outcomes[e].leader == e && session_site(s, e, t)->handle >= 0;
}

int session_read(struct session *s)
{
	for (size_t t = 0; t < s->targets.n; t++)
		for (size_t e = 0; e < s->list->events.n; e++)
			if (leads(s, e, t))
				TRY(read_group(s, e, t));
	return 0;
}

static int control_group(struct session *s, size_t leader, size_t t, enum control op)
{
	static const char *const verbs[] = { [CONTROL_ENABLE] = "enable",
					     [CONTROL_DISABLE] = "disable",
					     [CONTROL_RESET] = "reset" };

	/* A shared counter is credited in slices; a read ends the one in progress. */
	if (s->list->events.v[leader].shared)
		TRY(read_group(s, leader, t));
	const int err = s->backend->ops->control(s->backend, session_site(s, leader, t)->handle, op,
						 op == CONTROL_RESET);

	return note_failure(s, leader, verbs[op], err);
}

int session_control(struct session *s, enum control op)
{
	for (size_t t = 0; t < s->targets.n; t++)
		for (size_t e = 0; e < s->list->events.n; e++)
			if (leads(s, e, t) && (op != CONTROL_ENABLE || !s->enable_on_exec ||
					       s->list->events.v[e].shared))
				TRY(control_group(s, e, t, op));
	return 0;
}

int session_control_named(struct session *s, const char *name, enum control op)
{
	int found = -ENOENT;

	for (size_t e = 0; e < s->list->events.n; e++) {
		if (strcmp(s->list->events.v[e].name, name) != 0)
			continue;
		for (size_t t = 0; t < s->targets.n; t++) {
			if (leads(s, e, t)) {
				TRY(control_group(s, e, t, op));
				found = 0;
			}
		}
	}
	return found;
}
