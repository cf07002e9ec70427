/* The read and samples steps. */
#include "core/abi/sample.h"
#include "harness/scenario/steps.h"

#include <string.h>

enum { SAMPLE_BUFFER_WORDS = 8192 };

static bool in_group(const struct play *play, size_t step, size_t leader)
{
	return play->scenario->steps.v[step].kind == STEP_OPEN && play->steps[step].handle >= 0 &&
	       play->steps[step].leader == leader;
}

static size_t position_in_group(const struct play *play, size_t step)
{
	size_t position = 0;

	for (size_t i = play->steps[step].leader; i < step; i++)
		position += in_group(play, i, play->steps[step].leader);
	return position;
}

static int check_format(const struct step *step, uint64_t format, struct diag *diag)
{
	const struct expected *own = &step->expect->own;
	uint64_t needed = step->expect->values_node ? PERF_FORMAT_GROUP : 0;

	needed |= own->enabled.node ? PERF_FORMAT_TOTAL_TIME_ENABLED : 0;
	needed |= own->running.node ? PERF_FORMAT_TOTAL_TIME_RUNNING : 0;
	needed |= own->scaled.node || own->running.percent ? FORMAT_TIMES : 0;
	if (!(needed & ~format))
		return 0;
	return FAIL(diag, step->expect->node->place,
		    "this expectation needs %s in the read_format of '%s'",
		    needed & ~format & PERF_FORMAT_GROUP
			    ? "GROUP"
			    : "TOTAL_TIME_ENABLED and TOTAL_TIME_RUNNING",
		    step->name);
}

static int check_readout(struct check *c, const struct readout *readout,
			 const struct reading *reading)
{
	const struct expectation *e = c->step->expect;
	struct arena *arena = c->play->arena;

	TRY(check_times(c, &e->own, reading->enabled_ns, reading->running_ns));
	TRY(check_number(c, &e->own.value, "value", (long double)reading->count));
	if (e->own.scaled.node && !reading->running_ns)
		TRY(check_word(c, e->own.scaled.node, "scaled", e->own.scaled.node->text,
			       "not counted"));
	else
		TRY(check_number(c, &e->own.scaled, "scaled", (long double)reading_scale(reading)));
	if (e->values_node)
		TRY(check_word(c, e->values_node, "number of values",
			       arena_printf(arena, "%zu", e->values.n),
			       arena_printf(arena, "%zu", readout->count)));
	for (size_t i = 0; readout->values && i < MIN(e->values.n, readout->count); i++)
		TRY(check_number(c, &e->values.v[i], arena_printf(arena, "values[%zu]", i),
				 (long double)readout->values[i * readout->stride]));
	return 0;
}

static int check_inside(struct check *c, int handle, const struct reading *reading)
{
	const struct expected *own = &c->step->expect->own;
	struct sim *sim = c->play->sim;
	const enum fate seen =
		reading->running_ns < reading->enabled_ns ? FATE_MULTIPLEXED : FATE_COUNTED;

	if (!sim)
		return check_fate(c, own, reading->running_ns ? seen : FATE_NEVER);
	TRY(check_fate(c, own, c->cause.fate));
	TRY(check_number(c, &own->truth, "truth", (long double)sim_truth(sim, handle)));
	if (!own->counter)
		return 0;
	const int counter = sim_counter(sim, handle);
	const bool bare_number = strchr("0123456789", own->counter[0]);

	return check_word(
		c, node_get(own->node, "counter"), "counter",
		arena_printf(c->play->arena, "%s%s", bare_number ? "general " : "", own->counter),
		counter < 0 ? "none" : counter_name(c->play->arena, counter));
}

static int check_read(struct check *c, const struct played *own, const struct readout *readout)
{
	const struct expectation *e = c->step->expect;

	TRY(check_error(c, own->err));
	if (own->err)
		return 0;
	/* Like an error, reading nothing must be expected. */
	if (own->eof || node_get(e->node, "eof"))
		TRY(check_word(c, node_get(e->node, "eof"), "result", e->eof ? "eof" : "a count",
			       own->eof ? "eof" : "a count"));
	if (!own->eof)
		TRY(check_readout(c, readout, &own->reading));
	return check_inside(c, c->play->steps[c->step->target].handle, &own->reading);
}

int step_read(struct play *play, const struct step *step, struct played *own, struct diag *diag)
{
	const struct played *event = &play->steps[step->target];
	const uint64_t format = event->attr.read_format;
	uint64_t words[MAX_READ_BYTES / sizeof(uint64_t)];
	struct check c = { .play = play, .step = step };
	struct readout readout = { 0 };

	TRY(check_format(step, format, diag));
	const int bytes =
		play->backend->ops->read(play->backend, event->handle, words, sizeof(words));

	own->eof = bytes == 0;
	own->err =
		bytes > 0 ? MIN(readout_decode(format, words, (size_t)bytes, &readout), 0) : bytes;
	if (readout.values && readout.count) {
		const size_t position =
			format & PERF_FORMAT_GROUP ? position_in_group(play, step->target) : 0;

		own->reading = (struct reading){
			readout.values[MIN(position, readout.count - 1) * readout.stride],
			readout.enabled_ns, readout.running_ns
		};
	}
	/* Wording a cause is dearer than the checks, so it waits until one needs it. */
	const size_t failures = play->failures.n, checks = play->checks;

	if (step->expect->own.status < 0 && step->expect->own.reason < 0) {
		TRY(check_read(&c, own, &readout));
		if (play->failures.n == failures)
			return 0;
	}
	play->failures.n = failures;
	play->checks = checks;
	if (play->sim)
		c.cause = sim_cause(play->sim, event->handle, play->arena);
	return check_read(&c, own, &readout);
}

/* The least and the most of something over all samples. */
struct spread {
	uint64_t least, most;
	bool any, saturated;
};

struct survey {
	struct sample_layout layout;
	size_t members[MAX_COUNTERS]; /* the steps that opened the group */
	uint64_t samples;
	struct spread branches, fields[MAX_COUNTERS];
};

static void widen(struct spread *spread, uint64_t value)
{
	spread->least = spread->any ? MIN(spread->least, value) : value;
	spread->most = MAX(spread->most, value);
	spread->any = true;
}

static int describe_group(const struct play *play, size_t step, struct survey *survey)
{
	const struct played *event = &play->steps[step];
	const struct pmu *pmu = machine_pmu_for(play->backend->machine, &event->attr,
						play->scenario->steps.v[step].cpu);
	const struct perf_event_attr *group[MAX_COUNTERS];
	size_t count = 0, sampled = 0;

	for (size_t i = event->leader; i < play->scenario->steps.n && count < MAX_COUNTERS; i++) {
		if (!in_group(play, i, event->leader))
			continue;
		sampled = i == step ? count : sampled;
		survey->members[count] = i;
		group[count++] = &play->steps[i].attr;
	}
	return sample_layout_init(&survey->layout, group, count, sampled,
				  pmu ? (unsigned int)pmu_capability(pmu, "branch_counter_width")
				      : 0);
}

static int survey_records(struct survey *survey, const uint64_t *words, size_t bytes)
{
	while (bytes) {
		struct sample sample;
		bool is_sample, saturated;
		const int size = sample_decode(&survey->layout, words, bytes, &sample, &is_sample);

		TRY(size);
		words += (size_t)size / sizeof(*words);
		bytes -= (size_t)size;
		if (!is_sample)
			continue;
		survey->samples++;
		widen(&survey->branches, sample.nr_branches);
		for (size_t i = 0; i < sample.nr_branches * survey->layout.nr_logged; i++) {
			struct spread *field = &survey->fields[i % survey->layout.nr_logged];

			widen(field, sample_branch_count(&survey->layout, &sample,
							 i / survey->layout.nr_logged,
							 i % survey->layout.nr_logged, &saturated));
			field->saturated |= saturated;
		}
	}
	return 0;
}

static int check_spread(struct check *c, const struct range *range, const char *what,
			const struct spread *spread)
{
	if (range->node && !spread->any)
		return check_word(c, range->node, what, range->node->text, "nothing");
	TRY(check_number(c, range, what, (long double)spread->least));
	return spread->most == spread->least
		       ? 0
		       : check_number(c, range, what, (long double)spread->most);
}

static const char *field_name(const struct play *play, const struct survey *survey, size_t field)
{
	return play->scenario->steps.v[survey->members[survey->layout.logged[field]]].name;
}

static int check_survey(struct check *c, const struct survey *survey)
{
	const struct expectation *e = c->step->expect;
	struct text expected = { .arena = c->play->arena }, actual = { .arena = c->play->arena };
	const struct spread absent = { 0 };

	TRY(check_number(c, &e->count, "samples", (long double)survey->samples));
	TRY(check_spread(c, &e->branches, "branches", &survey->branches));
	for (size_t i = 0; i < e->named.n; i++) {
		const char *name = e->named.v[i].node->key;
		const struct spread *spread = &absent;

		for (size_t field = 0; field < survey->layout.nr_logged; field++)
			if (strcmp(field_name(c->play, survey, field), name) == 0)
				spread = &survey->fields[field];
		TRY(check_spread(c, &e->named.v[i].range,
				 arena_printf(c->play->arena, "branch count of %s", name), spread));
	}
	FOR_EACH_CHILD(name, e->saturated)
		text_add(&expected, "%s%s", expected.length ? ", " : "", name->text);
	for (size_t field = 0; field < survey->layout.nr_logged; field++)
		if (survey->fields[field].saturated)
			text_add(&actual, "%s%s", actual.length ? ", " : "",
				 field_name(c->play, survey, field));
	return e->saturated ? check_word(c, e->saturated, "saturated",
					 expected.length ? text_get(&expected) : "none",
					 actual.length ? text_get(&actual) : "none")
			    : 0;
}

int step_samples(struct play *play, const struct step *step, struct played *own)
{
	struct check c = { .play = play, .step = step };
	uint64_t words[SAMPLE_BUFFER_WORDS];
	struct survey survey = { 0 };
	int bytes = 1;

	own->err = describe_group(play, step->target, &survey);
	while (!own->err && bytes) {
		bytes = play->backend->ops->samples(play->backend, play->steps[step->target].handle,
						    words, sizeof(words));
		own->err = bytes < 0 ? bytes : survey_records(&survey, words, (size_t)bytes);
	}
	TRY(check_error(&c, own->err));
	return own->err ? 0 : check_survey(&c, &survey);
}
