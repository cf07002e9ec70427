/* The PMU's other users: the watchdog, and rivals that hold CPU-wide events. */
#include "sim/state.h"

int watchdog_start(struct sim *sim)
{
	struct open_call call = { .attr = { .type = PERF_TYPE_HARDWARE,
					    .config = PERF_COUNT_HW_CPU_CYCLES,
					    .pinned = 1 },
				  .pid = -1,
				  .label = "the NMI watchdog" };
	struct sim_event *event;

	FOR_EACH_CPU(cpu, &sim->machine->hardware.online) {
		call.cpu = cpu;
		/* As in the kernel, a CPU that cannot count cycles just goes without. */
		if (event_open(sim, &call, NULL, USER_WATCHDOG, &event) == -ENOMEM)
			return -ENOMEM;
	}
	return 0;
}

int sim_rival_new(struct sim *sim)
{
	return sim->next_user++;
}

int sim_rival_open(struct sim *sim, int rival, const struct open_call *call, bool member)
{
	struct sim_event *event;

	return event_open(sim, call,
			  member ? OWNER(sim->events.prev, struct sim_event, in_sim)->leader : NULL,
			  rival, &event);
}

void sim_rival_remove(struct sim *sim, int rival)
{
	FOR_EACH(struct sim_event, event, &sim->events, in_sim)
		if (event->user == rival)
			event_destroy(sim, event);
}
