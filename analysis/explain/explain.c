/* Explains a perf stat command line, by running it on the simulator and asking what happened. */
#include "analysis/explain/explain.h"

#include <stdlib.h>
#include <string.h>

bool explanation_has_failure(const struct explanation *explanation)
{
	for (size_t i = 0; i < explanation->events.n; i++)
		if (explanation->events.v[i].cause.fate >= FATE_NEVER &&
		    !explanation->events.v[i].excused)
			return true;
	return false;
}

/* For a raw code or terms, the name that the machine or the tables have for it. */
static const char *selected_by(struct arena *arena, const struct event_list *list,
			       const struct event *event)
{
	const char *bare = list->items.v[event->item].bare;
	const bool raw = strchr(bare, '=') ||
			 (event->attr.type == PERF_TYPE_RAW && (bare[0] | 0x20) == 'r' &&
			  !bare[1 + strspn(bare + 1, "0123456789abcdefABCDEFx")]);

	if (event->tool || !raw)
		return NULL;
	const char *name = catalog_describe(arena, list->catalog, &event->attr, -1);

	return strchr(bare, '=') && strchr(name, '=') ? NULL : name;
}

/* perf may have reordered the events; they are told in the order given. */
static int list_events(struct arena *arena, const struct rehearsal *r, struct explanation *out)
{
	const struct event_list *list = &r->selection.list;
	size_t *sizes, *next;

	ALLOC(arena, sizes, list->items.n);
	ALLOC(arena, next, list->items.n + 1);
	ALLOC(arena, out->events.v, list->events.n);
	out->events.n = out->events.room = list->events.n;
	for (size_t e = 0; e < list->events.n; e++)
		sizes[list->events.v[e].item]++;
	for (size_t i = 0; i < list->items.n; i++)
		next[i + 1] = next[i] + sizes[i];
	for (size_t e = 0; e < list->events.n; e++) {
		const struct event *event = &list->events.v[e];
		struct explained *own = &out->events.v[next[event->item]++];
		const char *name = sizes[event->item] > 1 ? event->box_name : event->name;

		*own = (struct explained){ arena_strdup(arena, name),
					   selected_by(arena, list, event), NULL,
					   simulated_stat_cause(&r->stat, e, arena),
					   simulated_stat_excused(&r->stat, e, arena) };
		own->cause.text = arena_strdup(arena, own->cause.text);
	}
	return 0;
}

static int first_cpu_of(const struct session *session, size_t event, int task_cpu)
{
	const struct pmu *pmu = session->list->events.v[event].pmu;

	for (size_t t = 0; t < session->targets.n; t++) {
		const int cpu =
			session->targets.v[t].cpu < 0 ? task_cpu : session->targets.v[t].cpu;

		if (session_site(session, event, t)->handle >= 0 && cpuset_has(&pmu->cpus, cpu))
			return cpu;
	}
	return -1;
}

static int add_timeline(struct arena *arena, const struct rehearsal *original,
			struct rehearsal *fresh, const struct pmu *pmu, int cpu,
			struct explanation *out)
{
	const struct event_list *list = &original->selection.list;
	struct timeline timeline;

	TRY(timeline_capture(arena, fresh->sim, pmu, cpu, &timeline));
	for (size_t e = 0; e < list->events.n; e++)
		if (list->events.v[e].pmu == pmu &&
		    simulated_stat_cause(&original->stat, e, arena).fate >= FATE_NEVER)
			PUSH(arena, timeline.absent, arena_strdup(arena, list->events.v[e].name));
	PUSH(arena, out->timelines, timeline);
	return 0;
}

/* One picture for each family of PMUs, from a second run that is watched from its start. */
static int draw(struct arena *arena, const struct rehearsal *original, struct rehearsal *fresh,
		struct explanation *out)
{
	const struct session *session = &fresh->run.session;
	const int task_cpu = MAX(fresh->request.task_cpu, 0);
	struct map drawn = { 0 };

	for (size_t e = 0; e < session->list->events.n && out->timelines.n < MAX_TIMELINES; e++) {
		const struct pmu *pmu = session->list->events.v[e].pmu;
		const int cpu = pmu && pmu_has_counters(pmu) && !map_get(&drawn, pmu->family, NULL)
					? first_cpu_of(session, e, task_cpu)
					: -1;

		if (cpu < 0)
			continue;
		TRY(map_put(arena, &drawn, pmu->family, 0));
		TRY(add_timeline(arena, original, fresh, pmu, cpu, out));
	}
	return 0;
}

static int explain(struct arena *arena, struct model *model, const strings *args,
		   struct rehearsal *runs, struct explanation *out, struct diag *diag)
{
	const strings *warnings = &runs[0].selection.list.warnings;

	TRY(catalog_load(&model->catalog, diag));
	TRY(rehearse(&runs[0], &model->catalog, args->v, args->n, diag));
	for (size_t i = 0; i < warnings->n; i++)
		PUSH(arena, out->notes, arena_strdup(arena, warnings->v[i]));
	TRY(list_events(arena, &runs[0], out));
	TRY(rehearse_start(&runs[1], &model->catalog, args->v, args->n, diag));
	TRY(draw(arena, &runs[0], &runs[1], out));
	return fixes_find(arena, model, &runs[0], out);
}

int explain_stat(struct arena *arena, struct model *model, const struct request *request,
		 struct explanation *out, struct diag *diag)
{
	struct rehearsal runs[2] = { 0 };
	strings args = { 0 };

	*out = (struct explanation){ 0 };
	TRY(request_arguments(arena, request, &args));
	const int err = explain(arena, model, &args, runs, out, diag);

	rehearsal_free(&runs[0]);
	rehearsal_free(&runs[1]);
	return arena_status(arena, err);
}
