/* perf_event_open(): the call's arguments, injected faults, and then the simulator. */
#include "harness/exec/perf/calls.h"
#include "harness/exec/perf/sampler.h"
#include "harness/exec/trap/descriptors.h"
#include "harness/exec/trap/family.h"
#include "harness/exec/trap/tag.h"

#include <string.h>
#include <unistd.h>

enum { NOT_A_TASK = INT32_MAX };

/* One call on its way, and the explanation if it is refused. */
struct open_attempt {
	struct open_call call;
	struct opener opener;
	struct refusal refusal;
	uint8_t bytes[SIM_PAGE_BYTES];
};

static int refuse(struct open_attempt *attempt, int err, const char *reason, const char *why)
{
	attempt->refusal = (struct refusal){ reason, why };
	return err;
}

static int read_attr(struct service *service, const struct trap *trap, struct open_attempt *attempt)
{
	static const char hidden[] = "the program's memory cannot be read: it is not dumpable";
	struct perf_event_attr *attr = &attempt->call.attr;
	const ssize_t size = tracee_read_some(trap->tracee, trap->args[0], attempt->bytes,
					      sizeof(attempt->bytes));

	if (size == -EPERM) {
		limits_meet(&service->traps->limits, hidden);
		return refuse(attempt, -EFAULT, reason_names[REASON_UNSUPPORTED], hidden);
	}
	attempt->opener.attr =
		(struct user_bytes){ attempt->bytes, .readable = (size_t)MAX(size, 0) };
	memcpy(attr, attempt->bytes, PERF_ATTR_SIZE_VER0);
	memcpy(attr, attempt->bytes, MIN(attr->size, sizeof(*attr)));
	if (size >= PERF_ATTR_SIZE_VER0)
		attempt->call.label = catalog_describe(trap->scratch, service->setup.catalog, attr,
						       attempt->call.cpu);
	return 0;
}

static bool is_alive(const struct trap *trap, pid_t tid)
{
	struct tracee probe = { .proc = open(arena_printf(trap->scratch, "/proc/%d", tid),
					     O_PATH | O_CLOEXEC) };

	if (probe.proc < 0)
		return false;
	const bool alive = tracee_state(&probe) != 'Z';

	close(probe.proc);
	return alive;
}

/* Any process outside the program is one task of another user's, for the sake of permissions. */
static void find_target(struct service *service, const struct trap *trap, struct open_call *call)
{
	const pid_t tid = (pid_t)trap->args[1];

	call->pid = tid == -1 ? -1 : 0;
	if (tid == -1)
		return;
	if (call->flags & PERF_FLAG_PID_CGROUP) {
		if (service->setup.cgroup_behind)
			call->cgroup = service->setup.cgroup_behind(service->setup.cgroups,
								    trap->tracee, trap->args[1]);
		return;
	}
	const struct tracee *target = tid ? family_adopt(service->traps, tid, false) : trap->tracee;

	call->pid = target && target->pid ? target->pid : NOT_A_TASK;
	if (target || tid <= 0 || !is_alive(trap, tid))
		return;
	if (!service->stranger)
		service->stranger =
			sim_task_fork(service->sim, &(struct task_spec){ .foreign = true });
	call->pid = service->stranger > 0 ? service->stranger : NOT_A_TASK;
}

/* The host's accounting is read only while an event wants it, so this one starts from a look. */
static void sync_for(struct service *service, const struct trap *trap, const struct open_call *call)
{
	const bool faults = attr_counts_faults(&call->attr),
		   switches = attr_counts_switches(&call->attr);
	struct served_task *subject = mirror_find(&service->tasks, call->pid);

	service->events.nr_faults += faults;
	service->events.nr_switches += switches;
	service_sync(service, &(struct focus){ trap->tracee->task, subject,
					       call->pid == -1 || call->cgroup, true });
	service->events.nr_faults -= faults;
	service->events.nr_switches -= switches;
}

static void explain_gap(struct service *service, const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_TRACEPOINT)
		limits_meet(&service->traps->limits,
			    "tracepoints are not simulated, and are refused");
	if (attr->type == PERF_TYPE_BREAKPOINT)
		limits_meet(&service->traps->limits,
			    "breakpoints are not simulated, and are refused");
}

/* Returns the handle. */
static int open_event(struct service *service, const struct trap *trap,
		      struct open_attempt *attempt)
{
	static const char stranger[] = "only the program and its descendants can be counted: an "
				       "event on another process is refused with ESRCH";
	struct open_call *call = &attempt->call;

	find_target(service, trap, call);
	TRY(read_attr(service, trap, attempt));
	sampler_start(service, trap->tracee);
	sync_for(service, trap, call);
	if ((int)trap->args[3] != -1) {
		const struct served_event *leader =
			event_behind(&service->events, trap, trap->args[3]);

		call->group = leader ? leader->handle : SIM_BAD_HANDLE;
	}
	const struct fault *fault = call->label ? faults_strike(service->setup.faults, FAULT_OPEN,
								&call->attr, call->cpu, call->label)
						: NULL;

	if (fault)
		return refuse(attempt, -fault->err, "injected",
			      arena_printf(trap->scratch, "--inject %s", fault->text));
	attempt->opener.out_of_descriptors =
		descriptors_are_used_up(trap->tracee, service->traps->first_fd);
	const int handle = sim_open(service->sim, call, &attempt->opener);

	if (attempt->opener.attr.size_back)
		tracee_write(trap->tracee, trap->args[0] + offsetof(struct perf_event_attr, size),
			     &attempt->opener.attr.size_back, sizeof(uint32_t));
	if (handle >= 0 && service->stranger && call->pid == service->stranger) {
		service->backend->ops->close(service->backend, handle);
		limits_meet(&service->traps->limits, stranger);
		return refuse(attempt, -ESRCH, reason_names[REASON_UNSUPPORTED], stranger);
	}
	if (handle >= 0)
		return handle;
	const struct cause cause = sim_refusal(service->sim, trap->scratch);

	explain_gap(service, &call->attr);
	return refuse(attempt, handle, reason_names[cause.reason], cause.text);
}

static int hand_over(struct service *service, const struct trap *trap, const struct open_call *call,
		     int handle)
{
	struct served_event *event;

	TRY(event_table_add(&service->events, handle, call, &event));
	event->opener = trap->tracee->pid;
	sampler_note_open(service, event);
	service_adjust_watch(service);
	event_table_publish(&service->events);
	const int result = descriptor_give_trapped(trap, held_file_share(&event->pipe), 0,
						   call->flags & PERF_FLAG_FD_CLOEXEC);

	if (result < 0 && result != CALL_ANSWERED) {
		event_table_remove(&service->events, event);
		service_adjust_watch(service);
	}
	return result;
}

static int serve_open(void *self, const struct trap *trap)
{
	struct service *service = self;
	struct open_attempt attempt = {
		{ .cpu = (int)trap->args[2], .group = -1, .flags = trap->args[4] },
		.opener.pid = trap->tracee->pid
	};
	int handle = open_event(service, trap, &attempt);
	const int result = handle < 0 ? handle : hand_over(service, trap, &attempt.call, handle);

	if (handle >= 0 && result < 0 && result != CALL_ANSWERED)
		handle = refuse(&attempt, result, reason_names[REASON_DESCRIPTORS],
				"no descriptor could be given to the program");
	service->opened += handle >= 0;
	trace_open(&service->trace, trap->tracee, &attempt.call, handle, &attempt.refusal);
	return result;
}

int opening_attach(struct service *service)
{
	static const struct route routes[] = {
		{ SYS_perf_event_open, serve_open, .flags = 0 },
		{ TAGGED_CALL, serve_open, ARG_IS(5, CALL_TAG) },
	};

	return SERVICE_ADD_ROUTES(service, routes);
}
