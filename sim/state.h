/* The simulated kernel's own objects. Private to the simulator and its tests. */
#ifndef PMUSIM_SIM_STATE_H
#define PMUSIM_SIM_STATE_H

#include "core/abi/readout.h"
#include "core/base/map.h"
#include "sim/inspect.h"
#include "sim/list.h"
#include "sim/place.h"
#include "sim/workload.h"

/* In the kernel's order: at or below OFF, an event is not scheduled. */
enum state { STATE_EXITED, STATE_ERROR, STATE_OFF, STATE_WAITING, STATE_ON };

enum { USER_SELF, USER_WATCHDOG, FIRST_RIVAL };
enum { MAX_HOLDERS = 8 };

/* A refusal or a failed placement, as it stood when it happened. */
struct miss {
	enum reason reason;
	enum obstacle obstacle;
	bool first_in_pass; /* no group of its own pass was in its way */
	bool standing; /* it has not been on since */
	bool pair;
	bool placement_exists; /* but the kernel's greedy search missed it */
	int register_index;
	uint64_t generation;
	const struct pmu *pmu;
	const char *member; /* the first event that did not fit */
	const char *culprit; /* the pinned user, or the group in the way */
	uint64_t wanted;
	size_t nr_holders;
	const char *holders[MAX_HOLDERS];
	int16_t held[MAX_HOLDERS];
	const char *note; /* for a refusal that placement has no part in */
};

/* The groups of one context on one PMU. */
struct queue {
	struct link pinned, flexible; /* leaders, in the order of placing */
	struct link pinned_on, flexible_on;
	bool must_rotate;
	const char
		*blocker; /* a group that ended a pass; for choice one that did so from the front */
	bool blocker_is_stuck;
};

/* The events of one CPU or one task. */
struct context {
	struct link events;
	struct task *task; /* NULL for a CPU */
	int cpu; /* for a task: where it is or last was, or -1 */
	bool running;
	uint64_t clock_ns, since_ns; /* a task's time on CPUs, up to the start of this stay */
};

/* One PMU on one CPU. Its rotations are worked out only when something looks at it. */
struct lane {
	const struct pmu *pmu;
	int cpu;
	struct queue own;
	struct bank bank;
	struct lane *sibling; /* a ring of the lanes that disturb one another */
	size_t hardware_on;
	const struct sim_event *exclusive;
	uint64_t synced_ns;
	uint64_t generation; /* changes with everything but rotation */
};

struct totals {
	uint128 count, truth; /* times 10^9 */
	uint64_t enabled_ns, running_ns;
};

struct sim_event {
	struct perf_event_attr attr;
	struct signal signal;
	struct hw_event claim;
	const char *label;
	uint64_t id;
	int cpu, user;
	enum state state;
	bool needs_leader, uses_branch_stack, logs_branch_counters;
	bool strayed; /* it was enabled while its task ran where it cannot count */

	struct context *context;
	const struct pmu *home; /* the PMU whose queue its group is in */
	struct sim_event *leader, *parent;
	struct link members, children;
	struct link in_group, in_parent, in_context, in_queue, in_on, in_sim;
	struct lane *lane; /* while it is on */

	struct rate rate;
	struct totals own, gone; /* `gone` is what exited children left */
	uint64_t enabled_stamp; /* on its context's clock */
	uint64_t running_stamp, truth_stamp;
	uint64_t running_mark; /* for the period search */
	uint64_t sampled; /* the part of the count that samples stand for */
	struct miss miss;
};

struct task {
	struct link in_sim;
	struct context context;
	struct queue *queues; /* one for each PMU; NULL until it has an event */
	const char *name;
	int pid, process, origin; /* `origin` is the first thread of its line */
	int wanted_cpu; /* -1 while asleep */
	uint64_t arrival; /* the later to arrive on a CPU has it */
	bool exited, reaped;
	/* For a spawned task: */
	int home_cpu;
	uint64_t busy_ns, life_ns, sleep_at_ns, exit_at_ns;
};

struct sim_cpu {
	struct context context;
	struct task *current;
	struct lane **lanes; /* one for each PMU; those with a cpumask are made on demand */
};

struct handle {
	struct sim_event *event;
	struct follower *follower;
};

struct sim {
	struct backend backend;
	const struct machine *machine;
	const struct pmu *software;
	struct arena arena;
	struct map labels;
	strings label_texts;
	uint64_t now_ns, next_script_ns;
	uint64_t next_id, arrivals, descriptor_limit;
	int next_pid, next_user;
	bool stepping;

	struct sim_cpu *cpus;
	struct link tasks, events;
	VEC(struct handle) handles;
	size_t open_handles, first_free_handle;
	workloads workloads;
	VEC(struct shared *) shared;
	struct search *search; /* while a period is being measured */
	struct miss refusal;
};

#define FOR_EACH_MEMBER(member, leader) \
	FOR_EACH(struct sim_event, member, &(leader)->members, in_group)
#define FOR_EACH_GROUP(leader, list) FOR_EACH(struct sim_event, leader, (list), in_queue)
#define FOR_EACH_EVENT(event, context) \
	FOR_EACH(struct sim_event, event, &(context)->events, in_context)
#define FOR_EACH_COPY(child, event) FOR_EACH(struct sim_event, child, &(event)->children, in_parent)
#define FOR_EACH_TASK(item, sim) FOR_EACH(struct task, item, &(sim)->tasks, in_sim)

static inline size_t pmu_index(const struct sim *sim, const struct pmu *pmu)
{
	return (size_t)(pmu - sim->machine->hardware.pmus.v);
}

static inline bool event_is_hardware(const struct sim_event *event)
{
	return !pmu_is_software(event->signal.pmu);
}

static inline bool event_is_enabled(const struct sim_event *event)
{
	return event->state > STATE_OFF && event->leader->state > STATE_OFF;
}

static inline bool event_may_run_on(const struct sim_event *event, int cpu)
{
	return (event->cpu < 0 || event->cpu == cpu) &&
	       (!pmu_is_core(event->home) || cpuset_has(&event->home->cpus, cpu));
}

/* A counter is 64 bits wide, and wraps. */
static inline uint64_t totals_count(const struct totals *totals)
{
	return (uint64_t)((totals->count + NS_PER_S / 2) / NS_PER_S);
}

static inline int refuse(struct miss *miss, int err, enum reason reason, const char *note)
{
	miss->reason = reason;
	miss->note = note;
	return err;
}

/* sim.c */
const char *sim_intern(struct sim *sim, const char *label);
struct handle *sim_handle(const struct sim *sim, int handle);

/* rivals.c */
int watchdog_start(struct sim *sim);

/* driver.c: fills in the signal and the claim of a new event, as its PMU's driver would. */
int driver_init(const struct machine *machine, struct sim_event *event, bool for_task,
		bool privileged, struct miss *miss);
int driver_claim(const struct machine *machine, const struct pmu *pmu, struct sim_event *event,
		 struct miss *miss);

/* validate.c */
int validate_for_driver(struct sim_event *event, struct miss *miss);
int validate_membership(const struct sim *sim, const struct sim_event *event, struct miss *miss);

/* open.c */
int event_open(struct sim *sim, const struct open_call *call, struct sim_event *leader, int user,
	       struct sim_event **out);
int group_inherit(struct sim *sim, struct sim_event *original, struct task *child);

/* control.c */
void event_control(struct sim *sim, struct sim_event *event, enum control op);
void event_detach(struct sim *sim, struct sim_event *event);
int totals_encode(const struct totals *totals, const struct sim_event *event, uint64_t format,
		  uint64_t *words, size_t size);
void event_destroy(struct sim *sim, struct sim_event *event);
int event_read(struct sim *sim, struct sim_event *event, uint64_t *words, size_t size);
struct totals event_totals(struct sim *sim, struct sim_event *event);

/* account.c: each brings one part of an event's totals up to a moment. */
void account_enabled(struct sim_event *event, uint64_t now_ns);
void account_running(struct sim *sim, struct sim_event *event, uint64_t now_ns);
void account_truth(struct sim_event *event, uint64_t now_ns);
void account_start(struct sim *sim, struct sim_event *event);
void account_rebind(struct sim *sim, struct sim_event *event);
void event_set_state(struct sim *sim, struct sim_event *event, enum state state);
void totals_add(struct totals *sum, const struct totals *part);

/* sched.c */
void queue_init(struct queue *queue);
int lane_get(struct sim *sim, int cpu, const struct pmu *pmu, struct lane **out);
struct lane *lane_of(const struct sim *sim, const struct sim_event *event);
struct queue *queue_of(const struct sim *sim, const struct sim_event *event);
struct queue *lane_task_queue(const struct sim *sim, const struct lane *lane);
size_t group_claims(struct sim_event *leader, bool ever_enabled,
		    struct hw_event *out[MAX_COUNTERS + 1]);
void event_switch_off(struct sim *sim, struct sim_event *event, uint64_t now_ns);
void group_switch_off(struct sim *sim, struct sim_event *leader, uint64_t now_ns);
void lane_replace(struct sim *sim, struct lane *lane, bool cpu_wide, bool pinned);
void lane_task_out(struct sim *sim, struct lane *lane);
void event_replace_context(struct sim *sim, struct sim_event *event);
bool lane_rotate(struct sim *sim, struct lane *lane, uint64_t now_ns, bool forget);

/* skip.c */
void lane_sync(struct sim *sim, struct lane *lane);
void event_sync(struct sim *sim, const struct sim_event *event);
void cpu_sync(struct sim *sim, int cpu);
void search_note_span(struct search *search, struct sim_event *event, uint64_t from_ns,
		      uint64_t to_ns);

/* task.c */
struct task *task_find(const struct sim *sim, int pid);
void task_release_if_done(struct task *task);
void task_want(struct sim *sim, struct task *task, int cpu, bool ahead);
void task_end(struct sim *sim, struct task *task);
void cpu_rebind(struct sim *sim, int cpu);

/* script.c: the backend's calls about time and tasks. */
int script_wait(struct backend *self, const struct wait *wait, struct task_end *end);
int script_spawn(struct backend *self, const struct command *command, struct diag *diag);
int script_release(struct backend *self, int pid);
void script_terminate(struct backend *self, int pid, struct task_end *end);

/* diagnose.c */
void miss_probe(struct miss *miss, struct trial *trial, struct hw_event *const *claims,
		size_t count);
void miss_record(struct sim *sim, struct lane *lane, struct sim_event *leader, bool first_in_pass);
bool miss_if_stuck(struct sim *sim, struct lane *lane, struct sim_event *leader, struct miss *miss);
void miss_blame_for_sharing(struct sim *sim, struct lane *lane, struct sim_event *leader,
			    struct miss *miss);

/* wording.c */
const char *miss_text(struct arena *arena, const struct miss *miss, enum fate fate, bool in_error);

/* bperf.c */
int bperf_open(struct sim *sim, const struct open_call *call, struct follower **out);
void bperf_close(struct sim *sim, struct follower *follower);
void bperf_control(struct follower *follower, enum control op);
struct totals bperf_read(struct sim *sim, struct follower *follower);
void bperf_switch(struct sim *sim, int cpu);
struct sim_event *bperf_event(const struct sim *sim, const struct follower *follower);

/* samples.c */
int event_samples(struct sim *sim, struct sim_event *event, uint64_t *words, size_t size);

#endif
