/* What perf stat -v and -vv print beside the rows. */
#include "cli/print/printer.h"
#include "core/abi/fields.h"
#include "core/base/quote.h"

#include <inttypes.h>
#include <string.h>

static const char rule[] = "------------------------------------------------------------\n";

static void print_sites(FILE *out, const struct session *session, size_t e, const char *name)
{
	for (size_t t = 0; t < session->targets.n; t++) {
		const struct site *site = session_site(session, e, t);

		if (site->handle >= 0)
			fprintf(out, "%s: %d: %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name,
				session->targets.v[t].cpu, site->reading.count,
				site->reading.enabled_ns, site->reading.running_ns);
	}
}

void report_print_readings(FILE *out, const struct report *report)
{
	const struct session *session = report->session;

	for (size_t e = 0; e < session->list->events.n; e++) {
		uint128 count = 0, enabled_ns = 0, running_ns = 0;
		struct arena arena = { 0 };

		if (session->list->events.v[e].tool || session->outcomes[e].err)
			continue;
		const char *name = quote_line(&arena, session->list->events.v[e].box_name);

		if (report->request->verbosity > 1)
			print_sites(out, session, e, name);
		for (size_t t = 0; t < session->targets.n; t++) {
			count += session_site(session, e, t)->reading.count;
			enabled_ns += session_site(session, e, t)->reading.enabled_ns;
			running_ns += session_site(session, e, t)->reading.running_ns;
		}
		fprintf(out, "%s: %s %s %s\n", name, printer_whole(&arena, count),
			printer_whole(&arena, enabled_ns), printer_whole(&arena, running_ns));
		arena_free(&arena);
	}
}

static void print_mask(FILE *out, const struct bit_names *bits, uint64_t value)
{
	const char *separator = "";

	for (size_t bit = 0; bits->names[bit]; bit++) {
		if (value & BIT(bit)) {
			fprintf(out, "%s%s", separator, bits->names[bit]);
			separator = "|";
		}
	}
}

void print_open_call(FILE *out, const struct open_call *call, int result)
{
	fprintf(out, "%sperf_event_attr:\n", rule);
	for (const struct attr_field *field = attr_fields; field->name; field++) {
		const uint64_t value = attr_field_get(field, &call->attr);

		if (!value || field->synonym)
			continue;
		fprintf(out, "  %-32s ", field->name);
		if (field->bits)
			print_mask(out, field->bits, value);
		else if (strncmp(field->name, "config", strlen("config")) == 0)
			fprintf(out, "%#" PRIx64, value);
		else
			fprintf(out, "%" PRIu64, value);
		fputc('\n', out);
	}
	fprintf(out, "%ssys_perf_event_open: pid %d  cpu %d  group_fd %d  flags %#" PRIx64, rule,
		call->pid, call->cpu, call->group,
		(uint64_t)(call->flags | (call->cgroup ? PERF_FLAG_PID_CGROUP : 0)));
	if (result < 0)
		fprintf(out, "\nsys_perf_event_open failed, error %d\n", result);
	else
		fprintf(out, " = %d\n", result);
}
