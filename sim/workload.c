/* Reads workloads from YAML. */
#include "sim/workload.h"

#include "core/events/event.h"

enum { MAX_PHASES = 1000, MAX_TRACKS = 4096 };
#define MAX_RATE UINT64_C(1000000000000000000)
#define FOREVER BIT(62)

struct loader {
	struct arena *arena;
	struct catalog *catalog;
	struct workload *workload;
	struct diag *diag;
};

static int find_track(struct loader *l, const struct signal *signal, struct place place,
		      struct track **out)
{
	struct workload *workload = l->workload;
	struct track track = { .signal = *signal, .workload = workload };

	for (size_t i = 0; i < workload->tracks.n; i++) {
		*out = &workload->tracks.v[i];
		if (signals_equal(&(*out)->signal, signal))
			return 0;
	}
	if (workload->tracks.n == MAX_TRACKS)
		return FAIL(l->diag, place, "more than the limit of %d events in one workload",
			    MAX_TRACKS);
	ALLOC(l->arena, track.phases, workload->nr_phases);
	for (size_t phase = 0; phase < workload->nr_phases; phase++)
		track.phases[phase] = default_rate(l->catalog->machine, signal);
	PUSH(l->arena, workload->tracks, track);
	*out = &workload->tracks.v[workload->tracks.n - 1];
	return 0;
}

/* A rate with no level is shared between user and kernel as the default one is. */
static void set_split(struct split *split, const struct perf_event_attr *attr, uint64_t rate,
		      struct split usual)
{
	if (attr->exclude_kernel) {
		split->user = rate;
	} else if (attr->exclude_user) {
		split->kernel = rate;
	} else {
		split->kernel = usual.kernel ? (uint64_t)((uint128)rate * usual.kernel /
							  (usual.user + usual.kernel))
					     : 0;
		split->user = rate - split->kernel;
	}
}

static int load_rate(struct loader *l, const struct node *node, size_t first, size_t end)
{
	struct event_list list = { .arena = l->arena, .catalog = l->catalog };
	const struct place place = node_key_place(node);
	bool any = false;
	uint64_t rate = 0;

	TRY(event_list_add(&list, node->key, place, l->diag));
	if (!parse_count(node->text, &rate) || rate > MAX_RATE)
		return FAIL_MISMATCH(
			node,
			"a whole number of events a second, such as 3e9 or 250k, and at most 1e18",
			l->diag);
	for (size_t i = 0; i < list.events.n; i++) {
		const struct event *event = &list.events.v[i];
		struct signal signal;
		struct track *track;

		if (!event->pmu || signal_of(&event->attr, event->pmu, &signal))
			continue;
		TRY(find_track(l, &signal, place, &track));
		for (size_t phase = first; phase < end; phase++)
			set_split(&track->phases[phase], &event->attr, rate,
				  default_rate(l->catalog->machine, &signal));
		any = true;
	}
	return any ? 0
		   : FAIL(l->diag, place, "%s cannot count '%s', so it can have no rate",
			  l->catalog->machine->name, node->key);
}

static int load_rates(struct loader *l, const struct node *rates, size_t first, size_t end)
{
	TRY(node_expect(rates, NODE_MAP, l->diag));
	FOR_EACH_CHILD(node, rates)
		TRY(load_rate(l, node, first, end));
	return 0;
}

static int load_phases(struct loader *l, const struct node *phases)
{
	uint64_t end = 0;
	size_t index = 0;

	FOR_EACH_CHILD(phase, phases) {
		const struct node *length = node_get(phase, "for");
		uint64_t ns = FOREVER;

		TRY(node_keys(phase, WORDS("for", "rates"), l->diag));
		TRY(node_duration(length, &ns, l->diag));
		if (!ns || (!length && phase->next))
			return FAIL(l->diag, phase->place,
				    "a phase needs a 'for' above 0; only the last may go without, "
				    "and then lasts for ever");
		if (length && end + ns > MAX_DURATION_NS)
			return FAIL(l->diag, length->place,
				    "the phases last longer than the limit of 366 days");
		end += ns;
		l->workload->ends_ns[index] = end;
		TRY(load_rates(l, node_get(phase, "rates"), index, index + 1));
		index++;
	}
	return 0;
}

static int load_workload(struct loader *l, const struct node *node)
{
	const struct node *phases = node_get(node, "phases"), *cpus = node_get(node, "cpus");
	struct workload *workload = l->workload;

	TRY(node_keys(node, WORDS("task", "cpus", "rates", "phases"), l->diag));
	TRY(node_string(node_get(node, "task"), &workload->task, l->diag));
	if (workload->task)
		workload->task = arena_strdup(l->arena, workload->task);
	workload->on_all_cpus = !cpus;
	TRY(machine_read_cpus(l->catalog->machine, cpus, &workload->cpus, l->diag));
	TRY(node_expect(phases, NODE_LIST, l->diag));
	workload->nr_phases = MAX(node_count(phases), 1);
	if (workload->nr_phases > MAX_PHASES)
		return FAIL(l->diag, phases->place, "more than the limit of %d phases", MAX_PHASES);
	ALLOC(l->arena, workload->ends_ns, workload->nr_phases);
	workload->ends_ns[0] = FOREVER;
	TRY(load_rates(l, node_get(node, "rates"), 0, workload->nr_phases));
	return load_phases(l, phases);
}

int workloads_load(struct arena *arena, struct catalog *catalog, const struct node *node,
		   uint64_t start_ns, workloads *out, struct diag *diag)
{
	const bool many = node->kind == NODE_LIST;

	for (node = many ? node->first : node; node; node = many ? node->next : NULL) {
		struct loader l = { .arena = arena, .catalog = catalog, .diag = diag };
		struct workload *workload;

		ALLOC(arena, workload, 1);
		workload->start_ns = start_ns;
		l.workload = workload;
		TRY(load_workload(&l, node));
		PUSH(arena, *out, workload);
	}
	return arena_status(arena, 0);
}
