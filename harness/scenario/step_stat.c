/* The stat and collect steps: a perf stat client, and what is expected of its rows. */
#include "harness/scenario/steps.h"

#include <math.h>
#include <string.h>
#include <strings.h>

struct seen_row {
	const struct event *event;
	const char *where;
	struct cell cell;
	double ratio; /* the first figure beside it */
};

struct seen_metric {
	const char *name;
	double value;
};

struct client {
	struct stat_run run;
	struct arena *arena;
	struct request request;
	struct selection selection;
	struct simulated_stat simulated;
	VEC(struct seen_row) rows;
	VEC(struct seen_metric) metrics;
};

static int keep_rows(struct stat_run *run, const struct report *report)
{
	struct client *client = (struct client *)run;

	for (size_t r = 0; r < report->rows.n; r++) {
		const struct row *row = &report->rows.v[r];

		if (!row->event->implied)
			PUSH(client->arena, client->rows,
			     (struct seen_row){ row->event, report->tally->units.v[row->unit],
						*row->cell,
						row->figures.n ? row->figures.v[0].value : NAN });
		for (size_t i = 0; i < row->figures.n; i++)
			if (row->figures.v[i].metric)
				PUSH(client->arena, client->metrics,
				     (struct seen_metric){ row->figures.v[i].metric,
							   row->figures.v[i].value });
	}
	return 0;
}

static int check_row(struct check *c, const struct client *client, const struct seen_row *row,
		     const struct expected *expected)
{
	const struct cell *cell = &row->cell;
	const long double scale = row->event->scale, value = (long double)cell->value,
			  truth = (long double)cell->truth;

	c->subject = arena_printf(c->play->arena, "%s%s%s", row->where, *row->where ? " " : "",
				  row->event->name);
	if (c->play->sim)
		c->cause = simulated_stat_cause(
			&client->simulated, (size_t)(row->event - client->selection.list.events.v),
			c->play->arena);
	TRY(check_word(c, node_get(expected->node, "event"), "event", expected->event,
		       row->event->name));
	TRY(check_word(c, node_get(expected->node, "where"), "where", expected->where, row->where));
	TRY(check_fate(c, expected, (enum fate)cell->status));
	TRY(check_times(c, expected, cell->enabled_ns, cell->running_ns));
	TRY(check_number(c, &expected->value, "value",
			 cell->status > STATUS_SCALED ? NAN : value * scale));
	TRY(check_number(c, &expected->cpus, "cpus", cell->contributors));
	TRY(check_number(c, &expected->ratio, "ratio", row->ratio));
	if (!c->play->sim)
		return 0;
	TRY(check_number(c, &expected->truth, "truth", truth * scale));
	return check_number(c, &expected->deviation, "deviation",
			    cell->status > STATUS_SCALED ? NAN : 100 * (value - truth) / truth);
}

static int check_metric(struct check *c, const struct client *client,
			const struct named_range *metric)
{
	const char *name = metric->node->key;
	bool found = false;

	for (size_t i = 0; i < client->metrics.n; i++) {
		const double value = client->metrics.v[i].value;

		if (strcasecmp(client->metrics.v[i].name, name) != 0)
			continue;
		found = true;
		TRY(metric->nan
			    ? check_word(c, metric->node, name, "nan",
					 isnan(value) ? "nan"
						      : arena_printf(c->play->arena, "%g", value))
			    : check_number(c, &metric->range, name, value));
	}
	return found ? 0 : check_word(c, metric->node, name, metric->node->text, "no such metric");
}

/* The list is complete: each warning holds its entry, in order. */
static int check_warnings(struct check *c, const strings *warnings, const struct node *expected)
{
	size_t i = 0;

	c->play->checks++;
	FOR_EACH_CHILD(part, expected) {
		if (i >= warnings->n || !strstr(warnings->v[i], part->text))
			TRY(check_fail(c, part, "warning", part->text,
				       i < warnings->n ? warnings->v[i] : "none"));
		i++;
	}
	return i < warnings->n ? check_fail(c, expected, "warning", "no more", warnings->v[i]) : 0;
}

static int keep_findings(struct play *play, const struct step *step, const struct client *client)
{
	const struct event_list *list = &client->selection.list;

	for (size_t e = 0; play->sim && e < list->events.n; e++)
		PUSH(play->arena, play->findings,
		     (struct finding){
			     (size_t)(step - play->scenario->steps.v), list->events.v[e].name, NULL,
			     simulated_stat_cause(&client->simulated, e, play->arena),
			     simulated_stat_excused(&client->simulated, e, play->arena) });
	return 0;
}

static int check_client(struct play *play, const struct step *step, const struct client *client)
{
	const struct expectation *e = step->expect;
	struct check c = { .play = play, .step = step };

	if (play->observe_only)
		return keep_findings(play, step, client);
	if (e->fails)
		return check_word(&c, e->fails, "result", e->fails->text, "success");
	if (e->rows_node)
		TRY(check_word(&c, e->rows_node, "number of rows",
			       arena_printf(play->arena, "%zu", e->rows.n),
			       arena_printf(play->arena, "%zu", client->rows.n)));
	else if (e->node && !client->rows.n)
		TRY(check_word(&c, e->node, "rows", "some", "none"));
	for (size_t i = 0; i < e->named.n; i++)
		TRY(check_metric(&c, client, &e->named.v[i]));
	if (e->warnings)
		TRY(check_warnings(&c, &client->selection.list.warnings, e->warnings));
	for (size_t r = 0; e->node && r < client->rows.n; r++) {
		TRY(check_row(&c, client, &client->rows.v[r], &e->own));
		if (e->rows.n == client->rows.n)
			TRY(check_row(&c, client, &client->rows.v[r], &e->rows.v[r]));
	}
	return 0;
}

void client_end(struct client *client)
{
	if (client && client->run.backend)
		stat_end(&client->run);
}

static int start_client(struct play *play, const struct step *step, struct client *client,
			struct diag *diag)
{
	client->arena = play->arena;
	client->request = *step->request;
	client->request.accuracy = play->sim;
	client->run = (struct stat_run){ .backend = play->backend,
					 .request = &client->request,
					 .selection = &client->selection,
					 .unattended = true,
					 .carry_on = play->observe_only,
					 .deliver = keep_rows };
	TRY(selection_build(&client->selection, play->arena, play->catalog, &client->request,
			    diag));
	if (play->sim)
		TRY(simulated_stat_attach(&client->simulated, play->sim, &client->run, diag));
	return step->background ? stat_begin(&client->run, diag) : stat_run_all(&client->run, diag);
}

int step_stat(struct play *play, const struct step *step, struct played *own, struct diag *diag)
{
	const struct node *fails = step->expect->fails;
	struct check c = { .play = play, .step = step };
	struct client *client;

	ALLOC(play->arena, client, 1);
	own->client = client;
	int err = start_client(play, step, client, diag);

	if (!err && step->background && !fails) {
		own->handle = 0;
		return 0;
	}
	if (!err) {
		err = check_client(play, step, client);
	} else if (err == -ECANCELED || err == -ENOEXEC || (fails && err != -ENOMEM)) {
		play->checks += fails != NULL;
		err = fails && strstr(diag->text, fails->text)
			      ? 0
			      : check_fail(&c, fails, "result", fails ? fails->text : "success",
					   arena_strdup(play->arena, diag->text));
		diag->text[0] = '\0';
	} else if (err != -ENOMEM && !diag->placed) {
		diag_set(diag, step->subject->place, "%s",
			 arena_strdup(play->arena, diag_text(diag, err)));
	}
	client_end(client);
	return err;
}

int step_collect(struct play *play, const struct step *step)
{
	struct client *client = play->steps[step->target].client;

	TRY(stat_stop(&client->run));
	TRY(check_client(play, step, client));
	client_end(client);
	return 0;
}
