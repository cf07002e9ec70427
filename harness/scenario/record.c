#include "harness/scenario/record.h"

#include "core/base/number.h"
#include "core/base/quote.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static const char *scalar_text(struct arena *arena, const char *text)
{
	bool plain = *text && strcasecmp(text, "null") != 0 &&
		     (isalnum((unsigned char)text[0]) ||
		      (text[0] == '-' && isdigit((unsigned char)text[1])));

	for (const char *c = text; *c; c++)
		plain &= isalnum((unsigned char)*c) || strchr("_-./%", *c);
	return plain ? text : quote_json(arena, text);
}

static void write_children(struct text *out, const struct node *node, const struct node *left_out)
{
	const char *joint = "";

	FOR_EACH_CHILD(child, node) {
		if (child == left_out)
			continue;
		text_add(out, "%s%s%s", joint,
			 node->kind == NODE_MAP ? scalar_text(out->arena, child->key) : "",
			 node->kind == NODE_MAP ? ": " : "");
		node_write(out, child);
		joint = ", ";
	}
}

void node_write(struct text *out, const struct node *node)
{
	if (node->kind == NODE_NULL || node->kind == NODE_SCALAR) {
		text_add(out, "%s",
			 node->kind == NODE_NULL ? "null" : scalar_text(out->arena, node->text));
		return;
	}
	text_add(out, "%c", node->kind == NODE_MAP ? '{' : '[');
	write_children(out, node, NULL);
	text_add(out, "%c", node->kind == NODE_MAP ? '}' : ']');
}

static uint64_t interval_of(const struct play *play)
{
	const struct pmu *pmu = machine_core_pmu(play->backend->machine, -1);

	return pmu ? pmu->mux_interval_ns : 4 * NS_PER_MS;
}

uint64_t record_time_slack(const struct play *play, const struct reading *reading)
{
	return reading->enabled_ns / 25 + 3 * interval_of(play) + play->preempted_ns;
}

/* A run may end anywhere in a rotation, so a group can be a few turns ahead or behind. */
double record_share_slack(const struct play *play, const struct reading *reading)
{
	return MAX(2.5, 100 * 4 * (double)interval_of(play) / (double)MAX(reading->enabled_ns, 1));
}

static void write_reading(struct text *out, const struct play *play, const struct reading *reading,
			  uint64_t format)
{
	const uint64_t slack = record_time_slack(play, reading), enabled = reading->enabled_ns;
	const double share = enabled ? 100 * (double)reading->running_ns / (double)enabled : 0,
		     points = record_share_slack(play, reading);

	if (!(format & PERF_FORMAT_TOTAL_TIME_ENABLED)) {
		text_add(out, "eof: false");
		return;
	}
	text_add(out, "enabled: %s..%s",
		 format_duration(out->arena,
				 (enabled - MIN(slack, enabled)) / NS_PER_MS * NS_PER_MS),
		 format_duration(out->arena, ((enabled + slack) / NS_PER_MS + 1) * NS_PER_MS));
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		text_add(out, ", running: %g%%..%g%%", fmax(floor(10 * (share - points)) / 10, 0),
			 fmin(ceil(10 * (share + points)) / 10, 100));
}

static void write_step(struct text *out, const struct play *play, const struct step *step,
		       const struct played *played)
{
	const bool recorded = step->kind <= STEP_READ || step->kind == STEP_MIGRATE;

	text_add(out, "  - {");
	write_children(out, step->node, recorded ? step->expect->node : NULL);
	if (recorded && (played->err || step->kind == STEP_READ)) {
		text_add(out, ", expect: {");
		if (played->err)
			text_add(out, "error: %s", strerrorname_np(-played->err));
		else if (played->eof)
			text_add(out, "eof: true");
		else
			write_reading(out, play, &played->reading,
				      play->steps[step->target].attr.read_format);
		text_add(out, "}");
	}
	text_add(out, "}\n");
}

void record_write(struct text *out, const struct play *play, const char *machine)
{
	const struct scenario *scenario = play->scenario;

	text_add(out, "---\nname: %s\n", scalar_text(out->arena, scenario->name));
	if (machine)
		text_add(out, "machine:%s%s\n", *machine == '\n' ? "" : " ", machine);
	if (scenario->settings) {
		text_add(out, "set: ");
		node_write(out, scenario->settings);
		text_add(out, "\n");
	}
	text_add(out, "steps:\n");
	for (size_t i = 0; i < scenario->steps.n; i++)
		if (play->steps[i].done)
			write_step(out, play, &scenario->steps.v[i], &play->steps[i]);
}

const char *record_inline_machine(struct arena *arena, const char *file_text)
{
	struct text out = { .arena = arena };

	for (const char *line = file_text; *line; line += strspn(line, "\n")) {
		const size_t length = strcspn(line, "\n");

		text_add(&out, "\n  %.*s", (int)length, line);
		line += length;
	}
	return text_get(&out);
}
