/* Mirrors each real thread's fork, exec, exit, affinity and sleeps in its simulated task. */
#include "core/base/number.h"
#include "harness/exec/perf/calls.h"
#include "harness/exec/trap/descriptors.h"
#include "harness/exec/trap/family.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

static int on_start(void *self, struct tracee *tracee, struct tracee *parent)
{
	struct service *service = self;

	if (parent)
		service_catch_up(service, parent->task);
	TRY(mirror_start(&service->tasks, tracee, parent));
	if (tracee->pid != SIM_MAIN_PID && !service->ended)
		trace_fork(&service->trace, parent, tracee);
	return 0;
}

static void on_exec(void *self, struct tracee *tracee, const char *name)
{
	struct service *service = self;

	event_table_forget_descriptors(&service->events);
	if (!tracee->pid || service->ended)
		return;
	/* The time that it has had so far is not for the events that this exec enables. */
	if (service->events.count || service->setup.virtual_clock)
		service_sync(service, &(struct focus){ tracee->task, .turning = true });
	position_forget(tracee->task);
	tracee->task->resident = false;
	tracee->task->due_ns = 0;
	sim_task_exec(service->sim, tracee->pid, name);
	trace_exec(&service->trace, tracee, name);
	sideband_report_all(service, tracee);
	if (service->setup.virtual_clock)
		virtual_clock_note_exec(&service->virtual_clock, tracee->task);
}

static void on_end(void *self, struct tracee *tracee)
{
	struct service *service = self;

	if (!tracee->pid || service->ended)
		return;
	service_catch_up(service, tracee->task);
	if (service->setup.virtual_clock)
		virtual_clock_note_exit(&service->virtual_clock, tracee->task);
	trace_exit(&service->trace, tracee);
	mirror_end(&service->tasks, tracee->task);
}

static void on_forget(void *self, struct tracee *tracee)
{
	struct service *service = self;

	event_table_forget_descriptors(&service->events);
	if (tracee->task)
		mirror_forget(&service->tasks, tracee->task);
}

static struct tracee *affinity_target(const struct trap *trap)
{
	return (pid_t)trap->args[0] ? family_adopt(trap->traps, (pid_t)trap->args[0], false)
				    : trap->tracee;
}

static struct cpuset online_among(const struct service *service, struct cpuset set)
{
	for (size_t i = 0; i < COUNT_OF(set.words); i++)
		set.words[i] &= sim_online(service->sim)->words[i];
	return set;
}

static int serve_get_affinity(void *self, const struct trap *trap)
{
	const struct service *service = self;
	const struct tracee *tracee = affinity_target(trap);
	const size_t size =
		((size_t)service->backend->machine->hardware.nr_cpus + 63) / 64 * sizeof(uint64_t);
	const size_t room = (uint32_t)trap->args[1];

	if (!tracee)
		return CALL_PASS;
	if (room < size || room % sizeof(uint64_t))
		return -EINVAL;
	const struct cpuset set = online_among(service, tracee->allowed);
	const int err = tracee_write(trap->tracee, trap->args[2], &set, size);

	return err == -EPERM ? CALL_PASS : err ? err : (int)size;
}

/* Only the simulated task moves: the host may not have such a CPU. */
static int serve_set_affinity(void *self, const struct trap *trap)
{
	struct service *service = self;
	struct tracee *tracee = affinity_target(trap);
	struct cpuset set = { 0 };
	const int err = tracee_read(trap->tracee, trap->args[2], &set,
				    MIN((uint32_t)trap->args[1], sizeof(set)));

	if (!tracee || !tracee->task || err == -EPERM)
		return CALL_PASS;
	TRY(err);
	const struct cpuset usable = online_among(service, set);

	if (!cpuset_count(&usable))
		return -EINVAL;
	if (service->events.count || service->setup.virtual_clock)
		service_sync(service,
			     &(struct focus){ trap->tracee->task, .subject = tracee->task });
	tracee->allowed = set;
	if (cpuset_has(&usable, tracee->cpu))
		return 0;
	tracee->cpu = cpuset_next(&usable, -1);
	if (tracee->task->placed_on >= 0)
		mirror_place(&service->tasks, tracee->task, tracee->cpu);
	trace_migrate(&service->trace, tracee);
	return 0;
}

int lifecycle_open_missing(struct service *service, const struct trap *trap, const char *path,
			   const char *clock_folder, uint64_t flags)
{
	const size_t length = strlen(clock_folder);

	if (!service->setup.virtual_clock || strncmp(path, clock_folder, length) != 0 ||
	    path[length] != '/') {
		trace_missing(&service->trace, trap->tracee, path);
		return -ENOENT;
	}
	service_catch_up(service, trap->tracee->task);
	TRY(virtual_clock_open(&service->virtual_clock, trap->tracee->task, path + length + 1));
	CALL_HOOKS(service->traps, resuming, trap->tracee);
	const char *text = arena_printf(trap->scratch, "%" PRIu64 "\n",
					service->backend->ops->now(service->backend));

	return descriptor_give(trap, descriptor_new(DESCRIPTOR_FILE, 0, text, strlen(text)), 0,
			       flags & O_CLOEXEC);
}

static uint64_t nanoseconds(const struct timespec *time)
{
	return saturate((uint128)(uint64_t)time->tv_sec * NS_PER_S + (uint64_t)time->tv_nsec);
}

/* 0 if the call names no time, or a bad one. */
static uint64_t time_asked(const struct trap *trap)
{
	const size_t arg = trap->number == SYS_nanosleep ? 0 : trap->number == SYS_pselect6 ? 4 : 2;
	struct timespec asked;

#ifdef SYS_poll
	if (trap->number == SYS_poll)
		return (uint64_t)MAX((int)trap->args[arg], 0) * NS_PER_MS;
#endif
	if (tracee_read(trap->tracee, trap->args[arg], &asked, sizeof(asked)) || asked.tv_sec < 0 ||
	    (uint64_t)asked.tv_nsec >= NS_PER_S)
		return 0;
	return nanoseconds(&asked);
}

static int serve_sleep(void *self, const struct trap *trap)
{
	const uint64_t start_ns = real_now();
	struct service *service = self;
	uint64_t real_ns = time_asked(trap), length_ns = real_ns;
	struct timespec now;

	if (trap->number == SYS_clock_nanosleep && trap->args[1] & TIMER_ABSTIME) {
		if (clock_gettime((clockid_t)trap->args[0], &now))
			return CALL_PASS;
		real_ns -= MIN(real_ns, nanoseconds(&now));
		/* Rounding up hides the moment between its reading of the clock and ours. */
		length_ns = add_saturating(real_ns, NS_PER_MS - 1) / NS_PER_MS * NS_PER_MS;
	}
	if (!length_ns)
		return CALL_PASS;
	service_catch_up(service, trap->tracee->task);
	virtual_clock_sleep(&service->virtual_clock, trap->tracee->task, length_ns,
			    add_saturating(start_ns, real_ns));
	return CALL_PASS;
}

int lifecycle_attach(struct service *service)
{
	static const struct route affinity[] = {
		{ SYS_sched_getaffinity, serve_get_affinity, .flags = 0 },
		{ SYS_sched_setaffinity, serve_set_affinity, .flags = 0 },
	};
	static const struct route sleeps[] = {
		{ SYS_nanosleep, serve_sleep, .flags = 0 },
		{ SYS_clock_nanosleep, serve_sleep, .flags = 0 },
		/* A wait for no descriptor is a sleep; perf stat -I sleeps so. */
		{ SYS_ppoll, serve_sleep, ARG_IS(1, 0) },
		{ SYS_pselect6, serve_sleep, ARG_IS(0, 0) },
#ifdef SYS_poll
		{ SYS_poll, serve_sleep, ARG_IS(1, 0) },
#endif
	};

	TRY(traps_add_hooks(service->traps, &(struct trap_hooks){ service, on_start, on_exec,
								  on_end, .forget = on_forget }));
	if (service->setup.virtual_clock)
		TRY(SERVICE_ADD_ROUTES(service, sleeps));
	return SERVICE_ADD_ROUTES(service, affinity);
}
