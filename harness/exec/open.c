/* perf_event_open(): the attr, the limits, injected faults, and then the simulator. */
#include "harness/exec/server.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_ATTR_BYTES = 4096, NOT_AN_EVENT = INT32_MAX, NOT_A_TASK = INT32_MAX };

/* One call on its way, and the explanation if it is refused. */
struct attempt {
	struct open_call call;
	const char *reason, *why;
};

static int refuse(struct attempt *attempt, int err, const char *reason, const char *why)
{
	attempt->reason = reason;
	attempt->why = why;
	return err;
}

/* Linux 6.12, perf_copy_attr(): size 0 is the first version, and unknown bytes must be zero. */
static int copy_attr(const struct trap *trap, struct perf_event_attr *attr)
{
	const uint64_t size_address = trap->args[0] + offsetof(struct perf_event_attr, size);
	const uint32_t known = sizeof(*attr);
	uint8_t bytes[MAX_ATTR_BYTES] = { 0 };
	uint32_t size;

	TRY(tracee_read(trap->tracee, size_address, &size, sizeof(size)));
	size = size ? size : PERF_ATTR_SIZE_VER0;
	bool fits = size >= PERF_ATTR_SIZE_VER0 && size <= MAX_ATTR_BYTES;

	if (fits)
		TRY(tracee_read(trap->tracee, trap->args[0], bytes, size));
	for (size_t i = known; fits && i < size; i++)
		fits = !bytes[i];
	memcpy(attr, bytes, known);
	if (fits)
		return 0;
	tracee_write(trap->tracee, size_address, &known, sizeof(known));
	return -E2BIG;
}

static int read_attr(struct server *server, const struct trap *trap, struct attempt *attempt)
{
	static const char hidden[] = "the program's memory cannot be read: it is not dumpable";
	const int err = copy_attr(trap, &attempt->call.attr);

	if (err == -EPERM) {
		server_meet_limit(server, LIMIT_MEMORY, hidden);
		return refuse(attempt, -EFAULT, reason_names[REASON_UNSUPPORTED], hidden);
	}
	if (err)
		return refuse(attempt, err, reason_names[REASON_INVALID],
			      err == -E2BIG ? "attr.size is wrong, or fields that the kernel does "
					      "not know are set"
					    : "the attr is not in readable memory");
	attempt->call.label = catalog_describe(&server->scratch, server->request->catalog,
					       &attempt->call.attr, attempt->call.cpu);
	return 0;
}

static int simulated_pid(struct server *server, const struct trap *trap)
{
	const pid_t tid = (pid_t)trap->args[1];

	if (tid == -1 || trap->args[4] & PERF_FLAG_PID_CGROUP)
		return tid == -1 ? -1 : 0;
	const struct tracee *tracee = tid ? tracee_adopt(server, tid, false) : trap->tracee;

	if (!tracee && tid > 0 && (kill(tid, 0) == 0 || errno == EPERM))
		server_meet_limit(
			server, LIMIT_STRANGER,
			"only the program and its descendants can be counted: an event on "
			"another process is refused with ESRCH");
	return tracee && tracee->pid ? tracee->pid : NOT_A_TASK;
}

/* The name matches with or without its modifiers. */
static bool name_matches(struct server *server, const char *pattern, const char *name)
{
	return fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
	       fnmatch(pattern, arena_strndup(&server->scratch, name, strcspn(name, ":")),
		       FNM_CASEFOLD) == 0;
}

static int inject_faults(struct server *server, struct attempt *attempt)
{
	const struct open_call *call = &attempt->call;
	const struct pmu *pmu = machine_pmu_for(server->machine, &call->attr, call->cpu);
	int err = 0;

	for (size_t i = 0; i < server->request->faults.n; i++) {
		struct fault *fault = &server->request->faults.v[i];

		if ((fault->pmu && fault->pmu != pmu) ||
		    (fault->has_cpu && fault->cpu != call->cpu) ||
		    (fault->has_config && fault->config != call->attr.config) ||
		    (fault->event && !name_matches(server, fault->event, call->label)))
			continue;
		fault->matches++;
		if (err || (fault->nth && fault->nth != fault->matches))
			continue;
		fault->hits++;
		err = refuse(attempt, -fault->err, "injected",
			     arena_printf(&server->scratch, "--inject %s", fault->text));
	}
	return err;
}

static int enter(struct server *server, const struct trap *trap, const struct open_call *call,
		 int handle)
{
	const struct pmu *pmu = machine_pmu_for(server->machine, &call->attr, call->cpu);
	const bool member = call->group >= 0 && !(call->flags & PERF_FLAG_FD_NO_GROUP);
	const uint64_t id = sim_event_id(server->sim, handle);

	while (server->events.n <= (size_t)handle)
		PUSH(server->arena, server->events, (struct served_event){ 0 });
	struct served_event *event = &server->events.v[handle];
	const bool same_name = event->name && strcmp(event->name, call->label) == 0;

	*event = (struct served_event){
		.open = true,
		.memfd = -1,
		.watch = -1,
		.id = id,
		.group_id = member ? server->events.v[call->group].id : id,
		.name = same_name ? event->name : arena_strdup(server->arena, call->label),
		.owner = trap->tracee->pid,
		.pid = call->pid,
		.cpu = call->cpu,
		.inherits = call->attr.inherit,
		.bound = pmu && pmu_is_core(pmu) &&
			 (call->cpu >= 0 || machine_is_hybrid(server->machine)),
		.grouped = member,
	};
	if (member)
		server->events.v[call->group].grouped = true;
	server->open_events++;
	return 0;
}

/* Returns the handle. */
static int open_event(struct server *server, const struct trap *trap, struct attempt *attempt)
{
	static const char sampling[] = "sampling is not simulated: an event with a sample period "
				       "is refused with EOPNOTSUPP";
	const struct open_call *call = &attempt->call;

	TRY(read_attr(server, trap, attempt));
	TRY(inject_faults(server, attempt));
	if (call->attr.sample_period) {
		server_meet_limit(server, LIMIT_SAMPLING, sampling);
		return refuse(attempt, -EOPNOTSUPP, "sampling", sampling);
	}
	const int handle = server->backend->ops->open(server->backend, call);

	if (handle < 0) {
		const struct cause cause = sim_refusal(server->sim, &server->scratch);

		return refuse(attempt, handle, reason_names[cause.reason], cause.text);
	}
	TRY(enter(server, trap, call, handle));
	return handle;
}

int serve_perf_open(void *self, const struct trap *trap)
{
	struct server *server = self;
	struct attempt attempt = { .call = { .pid = simulated_pid(server, trap),
					     .cpu = (int)trap->args[2],
					     .group = -1,
					     .flags = trap->args[4] } };

	clock_sync(server, trap->tracee);
	if ((int)trap->args[3] != -1) {
		const int leader = event_handle(server, trap->tracee, trap->args[3]);

		attempt.call.group = leader < 0 ? NOT_AN_EVENT : leader;
	}
	int handle = open_event(server, trap, &attempt), result = handle;

	if (handle >= 0)
		result = event_back(server, handle);
	if (result >= 0)
		result = descriptor_give(trap, event_share(&server->events.v[handle]),
					 server->traps.first_fd,
					 attempt.call.flags & PERF_FLAG_FD_CLOEXEC);
	if (handle >= 0 && result < 0 && result != CALL_ANSWERED) {
		event_discard(server, handle);
		handle =
			refuse(&attempt, result, reason_names[REASON_DESCRIPTORS],
			       "no descriptor could be given to the program in the reserved range");
	}
	server->outcome->opened += handle >= 0;
	trace_open(server, trap->tracee, &attempt.call, handle, attempt.reason, attempt.why);
	return result;
}
