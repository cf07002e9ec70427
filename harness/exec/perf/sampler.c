#include "harness/exec/perf/sampler.h"

#include "core/base/number.h"
#include "harness/exec/perf/calls.h"
#include "harness/exec/perf/signals.h"
#include "harness/exec/trap/probe.h"
#include "harness/exec/trap/stops.h"

#include <sys/ptrace.h>
#include <time.h>

/* A stop costs tens of microseconds, so overflows that come faster than this share one. */
#define MIN_GAP_NS (400 * NS_PER_US)
#define MAX_GAP_NS (100 * NS_PER_MS)

/* How soon a thread that wakes is noticed; and if nothing is sampled, how old a page may get. */
#define LOOK_EVERY_NS NS_PER_MS
#define PAGES_EVERY_NS (4 * NS_PER_MS)

static void tell_position(void *self, int pid, const struct perf_event_attr *attr,
			  struct sample_facts *facts)
{
	const struct service *service = self;
	const struct served_task *task = mirror_find(&service->tasks, pid);

	if (task)
		position_tell(task, attr, facts);
}

static void tell_ids(void *self, int pid, uint32_t *process, uint32_t *thread)
{
	const struct service *service = self;
	const struct tracee *tracee = mirror_tracee(&service->tasks, pid);

	if (!tracee)
		return;
	*process = (uint32_t)tracee->process;
	*thread = (uint32_t)tracee->tid;
}

static bool deliver(void *self, const struct notice *notice)
{
	struct service *service = self;
	struct served_event *event = event_table_find(&service->events, notice->handle);
	const struct served_task *task = mirror_find(&service->tasks, notice->pid);
	const int code = notice->kind == NOTICE_IN    ? POLL_IN
			 : notice->kind == NOTICE_HUP ? POLL_HUP
						      : POLL_ERR;
	bool sent;

	if (notice->kind == NOTICE_WAKEUP) {
		if (event)
			service_note(service, event_table_mark_stale(&service->events, event));
		return false;
	}
	if (service->ended)
		return false;
	if (!service->signals_left && notice->kind != NOTICE_HUP) {
		if (notice->kind == NOTICE_TRAP || (event && signal_is_wanted(event)))
			limits_meet(&service->traps->limits,
				    "overflows come faster than their signals can be delivered, so "
				    "some "
				    "send none; a longer period avoids that");
		return false;
	}
	if (notice->kind == NOTICE_TRAP)
		sent = task && signal_trap(task->tracee, notice->attr, notice->address);
	else
		sent = event && signal_is_wanted(event) && service_may_signal(service, event) &&
		       signal_owner(&service->traps->tracees, event, code);
	service->signals_left -= sent && service->signals_left;
	service->signalled |= sent;
	return sent;
}

static void find_clock_bases(struct service *service, struct observer *observer)
{
	const uint64_t started_ns = service->real_clock.started_ns;
	struct timespec now;

	for (clockid_t id = 0; id < SIM_NR_CLOCKS; id++)
		if (clock_gettime(id, &now) == 0)
			observer->clock_bases_ns[id] = (uint64_t)now.tv_sec * NS_PER_S +
						       (uint64_t)now.tv_nsec -
						       (real_now() - started_ns);
	observer->clock_bases_ns[SIM_PERF_CLOCK] = observer->clock_bases_ns[CLOCK_MONOTONIC] =
		started_ns;
	observer->tsc_base = service->first_stamp;
	observer->tsc_hz = saturate((uint128)(arch_time_stamp() - service->first_stamp) * NS_PER_S /
				    (real_now() - started_ns));
}

void sampler_start(struct service *service, const struct tracee *opener)
{
	struct observer *observer = &service->observer;

	if (observer->self)
		return;
	*observer = (struct observer){ service, .notify = deliver };
	observer->has_rdpmc =
		service->setup.rdpmc && opener->escorted && probe_counter_fault() == 0;
	if (!service->setup.virtual_clock) {
		observer->sample = tell_position;
		observer->ids = tell_ids;
		observer->reports_occurrences = true;
		find_clock_bases(service, observer);
	}
	observer->no_tsc = !observer->tsc_hz;
	sim_observe(service->sim, observer);
}

void sampler_note_open(struct service *service, const struct served_event *event)
{
	const struct served_task *task = mirror_find(&service->tasks, event->pid);

	position_need(&service->position_needs, &event->attr);
	for (size_t i = 0; i < service->tasks.active.n; i++)
		service->tasks.active.v[i]->due_ns = 0;
	if (event->attr.sample_period && event->attr.sample_type & PERF_SAMPLE_IP && task &&
	    !task->tracee->escorted && !service->setup.virtual_clock)
		limits_meet(&service->traps->limits,
			    "a task with no escort cannot be stopped, so its samples hold only the "
			    "address of its last trapped call");
}

/* With no tracer to answer it, the instruction would kill the program. */
void sampler_note_mapping(struct service *service, const struct tracee *mapper,
			  const struct served_event *event)
{
	if (!mapper->escorted && service->observer.has_rdpmc) {
		service->observer.has_rdpmc = false;
		sim_observe(service->sim, &service->observer);
	}
	mapper->task->resident |= service->observer.has_rdpmc && event->pid == mapper->pid &&
				  event->attr.type != PERF_TYPE_SOFTWARE;
}

uint64_t sampler_publish(struct service *service)
{
	const uint64_t deadline_ns = service->rings.all.n || service->events.nr_sampling
					     ? sim_next_wakeup(service->sim)
					     : NO_DEADLINE;

	event_table_publish(&service->events);
	return deadline_ns;
}

/* When a thread that goes on now will have run up to the simulator's deadline. */
static uint64_t due_time(struct service *service, uint64_t deadline_ns)
{
	const uint64_t now_ns = service->backend->ops->now(service->backend);
	const uint64_t left_ns = MIN(deadline_ns - MIN(deadline_ns, now_ns), MAX_GAP_NS);

	return real_now() + MAX(left_ns + left_ns / 16 + MIN_GAP_NS / 16, MIN_GAP_NS);
}

static void on_resuming(void *self, struct tracee *tracee)
{
	struct service *service = self;
	struct served_task *task = tracee->task;

	if (!service->events.count)
		return;
	const uint64_t deadline_ns = sampler_publish(service);

	if (task && task->placed_on >= 0 && service->events.nr_sampling)
		task->due_ns = MIN(task->due_ns, due_time(service, deadline_ns));
}

static void on_interrupted(void *self, struct tracee *tracee, const struct registers *registers)
{
	struct service *service = self;

	if (!tracee->pid || !service->events.nr_sampling || service->setup.virtual_clock)
		return;
	service_note(service, position_take(tracee->task, registers, &service->position_needs));
	service_catch_up(service, tracee->task);
	tracee->task->due_ns = NO_DEADLINE;
}

static void on_waiting(void *self, struct tracee *tracee)
{
	service_catch_up(self, tracee->task);
}

static void on_return(void *self, const struct trap *trap, int64_t result)
{
	waits_note_return(self, trap, result);
}

/* A reader tries again if the page has changed, so the second try must leave it alone. */
static void prepare_counter_read(struct service *service, struct served_task *task,
				 uint32_t counter)
{
	const uint32_t version = ring_table_version(&service->rings, task->tracee->process);

	if (task->rereads && task->placed_on >= 0) {
		task->rereads = false;
		return;
	}
	struct served_event *event;

	service_sync(service, &(struct focus){ .caller = task });
	if (service->setup.virtual_clock &&
	    (event = ring_table_event_on(&service->rings, task->tracee->pid, counter)))
		virtual_clock_note_reading(&service->virtual_clock, task, event);
	sampler_publish(service);
	task->rereads = ring_table_version(&service->rings, task->tracee->process) != version;
}

static bool answer_counter_read(struct service *service, struct tracee *tracee)
{
	struct registers registers;
	uint32_t counter;
	uint64_t value = 0;

	if (!tracee->pid || arch_get(tracee, &registers) ||
	    !arch_is_counter_read(tracee, &registers, &counter))
		return false;
	prepare_counter_read(service, tracee->task, counter);
	if (sim_rdpmc(service->sim, tracee->pid, counter, &value))
		return false;
	arch_end_counter_read(&registers, value);
	return arch_set(tracee, &registers) == 0;
}

/* The data pages are read-only, where the kernel's raise SIGBUS. */
static void at_fault(struct service *service, struct tracee *tracee, int *signal)
{
	siginfo_t info = { 0 };

	if (stop_request(PTRACE_GETSIGINFO, tracee->tid, 0, (uintptr_t)&info))
		return;
	if (info.si_code == SI_KERNEL && answer_counter_read(service, tracee)) {
		*signal = 0;
	} else if (info.si_code == SEGV_ACCERR &&
		   ring_table_hold_data_at(&service->rings, tracee->process,
					   (uintptr_t)info.si_addr)) {
		*signal = info.si_signo = SIGBUS;
		info.si_code = BUS_ADRERR;
		stop_request(PTRACE_SETSIGINFO, tracee->tid, 0, (uintptr_t)&info);
	}
}

/* The ring may have gone while the signal was on its way. */
static bool is_too_late(struct service *service, int handle)
{
	if (handle < 0 || service->setup.virtual_clock)
		return false;
	const struct served_event *event = event_table_find(&service->events, handle);

	return !event || !service_may_signal(service, event);
}

static void on_signal(void *self, struct tracee *tracee, int *signal)
{
	struct service *service = self;

	if (*signal == SIGSEGV && service->rings.all.n)
		at_fault(service, tracee, signal);
	else if (*signal && service->signalled && is_too_late(service, signal_restore_code(tracee)))
		*signal = 0;
}

static bool is_sampled(const struct service *service, const struct served_task *task)
{
	return task->tracee->escorted && (service->events.nr_whole_cpus ||
					  sim_task_is_counted(service->sim, task->tracee->pid));
}

/* A sleeping thread is left alone: it is where it was, and stopping it would wake it. */
static uint64_t stop_those_due(struct service *service, uint64_t now_ns)
{
	uint64_t next_ns = NO_DEADLINE;

	for (size_t i = 0; i < service->tasks.active.n; i++) {
		struct served_task *task = service->tasks.active.v[i];

		if (!is_sampled(service, task))
			continue;
		if (task->due_ns <= now_ns) {
			const bool stops = tracee_state(task->tracee) == 'R' &&
					   stop_interrupt(task->tracee) == 0;

			task->due_ns = now_ns + (stops ? PAGES_EVERY_NS : LOOK_EVERY_NS);
		}
		next_ns = MIN(next_ns, task->due_ns);
	}
	return next_ns;
}

uint64_t sampler_tick(struct service *service)
{
	const struct event_table *events = &service->events;
	const bool lively = events->nr_sampling || events->nr_switch_records;
	const uint64_t every_ns = lively ? LOOK_EVERY_NS : PAGES_EVERY_NS;

	if (service->setup.virtual_clock || (!lively && !service->rings.all.n)) {
		event_table_publish(&service->events);
		return NO_DEADLINE;
	}
	if (real_now() >= service->real_clock.synced_ns + every_ns)
		service_catch_up(service, NULL);
	sampler_publish(service);
	const uint64_t due_ns =
		events->nr_sampling ? stop_those_due(service, real_now()) : NO_DEADLINE;

	return MIN(due_ns, service->real_clock.synced_ns + every_ns);
}

int sampler_attach(struct service *service)
{
	return traps_add_hooks(service->traps,
			       &(struct trap_hooks){ service, .resuming = on_resuming,
						     .interrupted = on_interrupted,
						     .waiting = on_waiting, .returned = on_return,
						     .signalled = on_signal });
}
