/* The JSON-lines trace. It names tasks and events by simulated numbers, which do not vary. */
#include "core/base/quote.h"
#include "harness/exec/server.h"

#include <inttypes.h>
#include <string.h>

void trace_line(struct server *server, const struct tracee *tracee, const char *call,
		const char *members)
{
	FILE *stream = server->request->trace;

	if (stream)
		fprintf(stream, "{\"time\":%" PRIu64 ",\"task\":%s,\"call\":\"%s\"%s}\n",
			server_now(server),
			tracee && tracee->pid ? arena_printf(&server->scratch, "%d", tracee->pid)
					      : "null",
			call, members);
}

static const char *errno_of(struct arena *arena, int result)
{
	return quote_json(arena,
			  result < 0 && result != CALL_ANSWERED ? strerrorname_np(-result) : NULL);
}

/* Bit fields and configs are strings, as 64 bits do not survive every JSON reader. */
static void add_attr(struct text *text, const struct perf_event_attr *attr)
{
#define FIELD(name) \
	{ \
#name, attr->name \
	}
	const struct {
		const char *name;
		uint64_t value;
	} words[] = { FIELD(config1),	  FIELD(config2),     FIELD(sample_period),
		      FIELD(sample_type), FIELD(read_format), FIELD(branch_sample_type) },
	  flags[] = { FIELD(disabled),	     FIELD(inherit),	    FIELD(inherit_thread),
		      FIELD(pinned),	     FIELD(exclusive),	    FIELD(exclude_user),
		      FIELD(exclude_kernel), FIELD(exclude_hv),	    FIELD(exclude_idle),
		      FIELD(exclude_host),   FIELD(exclude_guest),  FIELD(freq),
		      FIELD(enable_on_exec), FIELD(remove_on_exec), FIELD(precise_ip) };
#undef FIELD

	text_add(text,
		 ",\"attr\":{\"type\":%" PRIu32 ",\"size\":%" PRIu32 ",\"config\":\"0x%" PRIx64
		 "\"",
		 attr->type, attr->size, (uint64_t)attr->config);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (words[i].value)
			text_add(text, ",\"%s\":\"0x%" PRIx64 "\"", words[i].name, words[i].value);
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (flags[i].value)
			text_add(text, ",\"%s\":%" PRIu64, flags[i].name, flags[i].value);
	text_add(text, "}");
}

static const char *id_of(struct server *server, int handle)
{
	const uint64_t id = sim_event_id(server->sim, handle);

	return id ? arena_printf(&server->scratch, "%" PRIu64, id) : "null";
}

void trace_open(struct server *server, const struct tracee *tracee, const struct open_call *call,
		int result, const char *reason, const char *why)
{
	struct arena *arena = &server->scratch;
	struct text text = { .arena = arena };

	if (!server->request->trace)
		return;
	text_add(&text, ",\"event\":%s,\"name\":%s", id_of(server, result),
		 quote_json(arena, call->label));
	add_attr(&text, &call->attr);
	text_add(&text, ",\"pid\":%s,\"cpu\":%d,\"group\":%s,\"flags\":%" PRIu64,
		 call->pid == INT32_MAX ? "null" : arena_printf(arena, "%d", call->pid), call->cpu,
		 id_of(server, call->group), call->flags);
	text_add(&text, ",\"errno\":%s,\"reason\":%s,\"why\":%s", errno_of(arena, result),
		 quote_json(arena, reason), quote_json(arena, why));
	trace_line(server, tracee, "open", text_get(&text));
}

void trace_event(struct server *server, const struct tracee *tracee, const char *call, int handle,
		 int result, const char *members)
{
	struct arena *arena = &server->scratch;

	if (server->request->trace)
		trace_line(server, tracee, call,
			   arena_printf(arena, ",\"event\":%s,\"name\":%s,\"errno\":%s%s",
					id_of(server, handle),
					quote_json(arena, server->events.v[handle].name),
					errno_of(arena, result), members));
}

const char *trace_fate(struct server *server, int handle)
{
	struct arena *arena = &server->scratch;

	if (!server->request->trace)
		return "";
	const struct reading reading = sim_reading(server->sim, handle);
	const struct cause cause = sim_cause(server->sim, handle, arena);

	return arena_printf(arena,
			    ",\"count\":%" PRIu64 ",\"enabled\":%" PRIu64 ",\"running\":%" PRIu64
			    ",\"scaled\":%" PRIu64 ",\"true\":%" PRIu64
			    ",\"status\":\"%s\",\"reason\":%s,\"why\":%s",
			    reading.count, reading.enabled_ns, reading.running_ns,
			    reading_scale(&reading), sim_truth(server->sim, handle),
			    fate_names[cause.fate],
			    quote_json(arena, cause.reason ? reason_names[cause.reason] : NULL),
			    quote_json(arena, cause.reason ? cause.text : NULL));
}
