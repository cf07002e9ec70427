#include "harness/exec/perf/service.h"

#include "core/base/number.h"
#include "harness/exec/trap/stops.h"

#define JUST_NOW_NS (10 * NS_PER_MS)

/*
 * A signal costs its thread a stop for the tracer, and that time makes further overflows. So that
 * the program gets on, signals are earned by CPU time, and only so many can be saved up.
 */
#define NS_A_SIGNAL (100 * NS_PER_US)
#define QUIET_NS NS_PER_MS
enum { SIGNALS_AT_ONCE = 256, VIRTUAL_SIGNALS_AT_ONCE = 16384 };

void service_init(struct service *service, const struct service_setup *setup, struct traps *traps)
{
	struct sim *sim = setup->sim;

	*service = (struct service){
		*setup,
		sim,
		sim_backend(sim),
		traps,
		.tasks.sim = sim,
		.rings.events = &service->events,
		.real_clock = { &service->tasks, &traps->tracees, &service->events, setup->visits,
				&traps->scratch, .started_ns = real_now() },
		.virtual_clock = { &service->tasks, &traps->tracees, &service->events,
				   setup->visits, &service->trace, .burst_ns = setup->burst_ns },
		.verdict.sim = sim,
		.trace = { setup->trace, sim },
		.first_stamp = arch_time_stamp(),
		.signals_left = SIGNALS_AT_ONCE,
	};
	event_table_init(&service->events, sim);
}

void service_free(struct service *service)
{
	event_table_free(&service->events);
	arena_free(&service->tasks.arena);
	arena_free(&service->verdict.arena);
}

void service_note(struct service *service, int err)
{
	service->tasks.arena.failed |= err == -ENOMEM;
}

int service_status(const struct service *service)
{
	return arena_status(
		&service->tasks.arena,
		arena_status(&service->events.arena, arena_status(&service->verdict.arena, 0)));
}

void service_adjust_watch(struct service *service)
{
	if (!service->events.count)
		service->in_flight = 0;
	stops_watch_all(service->traps, service->in_flight || (service->events.nr_data_maps &&
							       !service->setup.virtual_clock));
}

static void close_event(void *self, struct served_event *event)
{
	struct service *service = self;

	service_note(service, verdict_note_close(&service->verdict, event));
	trace_close(&service->trace, event);
	event_table_remove(&service->events, event);
	service_adjust_watch(service);
}

/* To map an event is to read it. */
static void end_ring(struct service *service, struct shared_ring *ring)
{
	for (const struct ring_user *user = ring->users; user; user = user->next) {
		if (user->event->standing.was_enabled)
			service_note(service, verdict_note_read(&service->verdict, user->event, 1));
		user->event->ring = NULL;
		user->event->quiet_until_ns = service->real_clock.run_ns + QUIET_NS;
	}
	ring_table_end(&service->rings, ring, close_event, service);
}

static void settle(struct service *service)
{
	for (struct held_file *file; (file = holders_take_released(&service->events.holders));) {
		struct served_event *event = file->owner;

		if (!file->is_pipe)
			end_ring(service, file->owner);
		else if (!event->mappings)
			close_event(service, event);
	}
}

void service_end(struct service *service)
{
	service->events.holders.news = true;
	settle(service);
	while (service->rings.all.n)
		end_ring(service, service->rings.all.v[0]);
	for (size_t i = 0; i < service->events.by_handle.n; i++)
		if (service->events.by_handle.v[i])
			close_event(service, service->events.by_handle.v[i]);
	service->ended = true;
}

/* An event of a whole CPU overflows while the program sleeps too. */
static void earn_signals(struct service *service)
{
	const struct real_clock *clock = &service->real_clock;
	const uint64_t worked = (clock->run_ns - service->earned_run_ns) / NS_A_SIGNAL,
		       waited = (clock->synced_ns - service->earned_ns) / NS_A_SIGNAL;

	service->earned_run_ns += worked * NS_A_SIGNAL;
	service->earned_ns += waited * NS_A_SIGNAL;
	service->signals_left =
		MIN(service->signals_left + (service->events.nr_whole_cpus ? waited : worked),
		    SIGNALS_AT_ONCE);
}

/*
 * Under the real clock an overflow is found a little late. Its signal must not follow munmap(), or
 * the handler would read a ring that has gone, on the way to close().
 */
bool service_may_signal(const struct service *service, const struct served_event *event)
{
	if (service->setup.virtual_clock)
		return true;
	if (event->ring)
		return held_file_is_held(event->ring);
	return event->pid == -1 || service->real_clock.run_ns >= event->quiet_until_ns;
}

/* Virtual time passes after a close, however soon that is seen; real time has passed before it. */
void service_sync(struct service *service, const struct focus *focus)
{
	if (service->setup.virtual_clock) {
		service->signals_left = VIRTUAL_SIGNALS_AT_ONCE;
		settle(service);
		virtual_clock_sync(&service->virtual_clock, focus->caller);
	} else {
		earn_signals(service);
		real_clock_sync(&service->real_clock, focus);
		settle(service);
	}
}

/* A trapped close() has just brought the time up to date, and left its caller on its CPU. */
void service_note_closes(struct service *service)
{
	service->events.holders.news = true;
	if (service->setup.virtual_clock)
		return;
	if (service->events.nr_sampling && service->rings.all.n)
		service_catch_up(service, NULL); /* it may be munmap(), which is not trapped */
	else if (real_now() - service->real_clock.synced_ns > JUST_NOW_NS)
		service_sync(service, &(struct focus){ 0 });
	else
		settle(service);
}

void service_catch_up(struct service *service, struct served_task *task)
{
	if (!service->ended && (service->events.count || service->setup.virtual_clock))
		service_sync(service, &(struct focus){ .caller = task, .wide = true });
}

struct focus service_focus(const struct service *service, const struct tracee *caller,
			   const struct served_event *event, bool turning)
{
	return (struct focus){ caller->task, mirror_find(&service->tasks, event->pid),
			       event->pid == -1 || (turning && event->attr.inherit), turning };
}

int service_begin(struct service *service, const struct trap *trap, uint64_t fd, bool turning,
		  struct served_event **out)
{
	const struct served_event *event = event_behind(&service->events, trap, fd);

	if (!event)
		return CALL_PASS;
	const struct focus focus = service_focus(service, trap->tracee, event, turning);
	const int handle = event->handle;

	service_sync(service, &focus);
	*out = event_table_find(&service->events, handle); /* another thread may have closed it */
	return *out ? 0 : CALL_PASS;
}

int service_strike(struct service *service, enum fault_call call, const struct served_event *event)
{
	const struct fault *fault =
		faults_strike(service->setup.faults, call, &event->attr, event->cpu, event->name);

	return fault ? -fault->err : 0;
}
