/* The PMU's other users: the watchdog, and rivals that hold CPU-wide events. */
#include "core/events/event.h"
#include "sim/state.h"

#include <string.h>

enum { MAX_RIVAL_EVENTS = 65536 };

int watchdog_start(struct sim *sim)
{
	struct open_call call = { .attr = { .type = PERF_TYPE_HARDWARE,
					    .config = PERF_COUNT_HW_CPU_CYCLES,
					    .pinned = 1 },
				  .pid = -1,
				  .label = "the NMI watchdog" };
	struct sim_event *event;

	FOR_EACH_CPU(cpu, &sim->machine->online) {
		call.cpu = cpu;
		/* As in the kernel, a CPU that cannot count cycles just goes without. */
		if (event_open(sim, &call, NULL, USER_WATCHDOG, &event) == -ENOMEM)
			return -ENOMEM;
	}
	return 0;
}

static int open_on_cpu(struct sim *sim, const struct event_list *list, int cpu, int user,
		       struct place place, struct diag *diag)
{
	struct sim_event *leader = NULL, *opened;

	for (size_t e = 0; e < list->events.n; e++) {
		const struct event *event = &list->events.v[e];
		const struct pmu *pmu = event_list_group_pmu(list, event->leader);
		const struct open_call call = {
			.attr = event->attr,
			.pid = -1,
			.cpu = cpu,
			.label = arena_printf(list->arena, "%s of another user", event->name)
		};

		if (event->tool || (pmu && !cpuset_has(&pmu->cpus, cpu)))
			continue;
		const int err =
			event_open(sim, &call, event->leader == e ? NULL : leader, user, &opened);

		if (err && err != -ENOMEM)
			return FAIL(diag, place, "the rival cannot open %s (%s): %s", event->name,
				    strerrorname_np(-err), sim_refusal(sim, list->arena).text);
		TRY(err);
		leader = opened->leader;
	}
	return 0;
}

static int add_rival(struct sim *sim, struct arena *scratch, const struct node *node, int user,
		     struct diag *diag)
{
	const struct node *events = node->kind == NODE_MAP && node_get(node, "events")
					    ? node_get(node, "events")
					    : node;
	struct event_list list = { .arena = scratch, .catalog = sim->catalog };
	struct cpuset cpus = sim->machine->online;
	const char *text = "";

	if (events != node)
		TRY(node_keys(node, WORDS("events", "cpus"), diag));
	TRY(node_string(events, &text, diag));
	TRY(machine_read_cpus(sim->machine, node_get(node, "cpus"), &cpus, diag));
	TRY(event_list_add(&list, text, node_text_place(events), diag));
	if (list.events.n * (size_t)cpuset_count(&cpus) > MAX_RIVAL_EVENTS)
		return FAIL(diag, events->place,
			    "a rival may hold %d events at most, over all CPUs", MAX_RIVAL_EVENTS);
	FOR_EACH_CPU(cpu, &cpus)
		TRY(open_on_cpu(sim, &list, cpu, user, events->place, diag));
	return 0;
}

int sim_add_rival(struct sim *sim, const struct node *node, struct diag *diag)
{
	struct arena scratch = { 0 };
	const int user = sim->next_user++;
	int err = add_rival(sim, &scratch, node, user, diag);

	err = arena_status(&scratch, err);
	arena_free(&scratch);
	if (err)
		sim_remove_rival(sim, user);
	return err ? err : user;
}

int sim_add_rivals(struct sim *sim, const struct node *node, struct diag *diag)
{
	if (node && node->kind != NODE_LIST) {
		TRY(sim_add_rival(sim, node, diag));
		return 0;
	}
	FOR_EACH_CHILD(rival, node)
		TRY(sim_add_rival(sim, rival, diag));
	return 0;
}

void sim_remove_rival(struct sim *sim, int id)
{
	FOR_EACH(struct sim_event, event, &sim->events, in_sim)
		if (event->user == id)
			event_destroy(sim, event);
}
