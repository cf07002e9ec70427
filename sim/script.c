/* Simulated time, and the stand-ins for commands: tasks that run, sleep and exit on a schedule. */
#include "sim/state.h"

#include <string.h>

/* How long `sleep` is on the CPU. */
#define SLEEP_STARTUP_NS NS_PER_MS

/* Far beyond any run that the limits on durations allow, and far from overflow. */
#define END_OF_TIME_NS BIT(61)

static void find_next_step(struct sim *sim)
{
	sim->next_script_ns = NO_DEADLINE;
	FOR_EACH_TASK(task, sim)
		sim->next_script_ns =
			MIN(sim->next_script_ns, MIN(task->sleep_at_ns, task->exit_at_ns));
}

void sim_advance_to(struct sim *sim, uint64_t time_ns)
{
	time_ns = MIN(time_ns, END_OF_TIME_NS);
	while (sim->next_script_ns <= time_ns) {
		sim->now_ns = MAX(sim->now_ns, sim->next_script_ns);
		FOR_EACH_TASK(task, sim) {
			if (task->exit_at_ns <= sim->now_ns) {
				task_end(sim, task);
			} else if (task->sleep_at_ns <= sim->now_ns) {
				task->sleep_at_ns = NO_DEADLINE;
				task_want(sim, task, -1, false);
			}
		}
		find_next_step(sim);
	}
	sim->now_ns = MAX(sim->now_ns, time_ns);
}

bool command_is_sleep(const char *const *argv)
{
	const char *slash = argv ? strrchr(argv[0], '/') : NULL;

	return argv && strcmp(slash ? slash + 1 : argv[0], "sleep") == 0;
}

int script_spawn(struct backend *self, const struct command *command, struct diag *diag)
{
	struct sim *sim = (struct sim *)self;
	const bool sleeps = command->duration_ns == NO_DEADLINE && command_is_sleep(command->argv);
	uint64_t life = command->duration_ns == NO_DEADLINE ? NS_PER_S : command->duration_ns;

	if (sleeps && (!command->argv[1] || command->argv[2] ||
		       !parse_duration(command->argv[1], NS_PER_S, &life)))
		return FAIL(diag, NOWHERE,
			    "sleep needs one number of seconds, of at most 366 days");
	const int pid =
		sim_task_fork(sim, &(struct task_spec){ .name = sleeps ? "sleep" : "command" });

	TRY(pid);
	struct task *task = task_find(sim, pid);

	task->home_cpu =
		command->cpu < 0 ? cpuset_next(&sim->machine->hardware.online, -1) : command->cpu;
	task->busy_ns = sleeps ? SLEEP_STARTUP_NS : life;
	task->life_ns = MAX(life, task->busy_ns);
	if (command->only_times)
		task->busy_ns = 0;
	return pid;
}

int script_release(struct backend *self, int pid)
{
	struct sim *sim = (struct sim *)self;
	struct task *task = task_find(sim, pid);

	if (!task)
		return -ESRCH;
	task->sleep_at_ns = sim->now_ns + task->busy_ns;
	task->exit_at_ns = sim->now_ns + task->life_ns;
	find_next_step(sim);
	TRY(sim_task_place(sim, pid, task->home_cpu));
	return sim_task_exec(sim, pid, NULL);
}

static struct task *find_unreaped(const struct sim *sim, int pid)
{
	FOR_EACH_TASK(task, sim)
		if (task->pid == pid && !task->reaped)
			return task;
	return NULL;
}

void script_terminate(struct backend *self, int pid, struct task_end *end)
{
	struct sim *sim = (struct sim *)self;
	struct task *task = find_unreaped(sim, pid);

	if (!task)
		return;
	if (!task->exited)
		task_end(sim, task);
	*end = (struct task_end){ .system_ns = task->context.clock_ns / 10 };
	end->user_ns = task->context.clock_ns - end->system_ns;
	task->reaped = true;
	task_release_if_done(task);
}

int script_wait(struct backend *self, const struct wait *wait, struct task_end *end)
{
	struct sim *sim = (struct sim *)self;
	struct task *caller = task_find(sim, 0),
		    *awaited = wait->pid ? find_unreaped(sim, wait->pid) : NULL;
	const int cpu = caller ? caller->wanted_cpu : -1;
	uint64_t exit_ns = awaited ? awaited->exit_at_ns : NO_DEADLINE;

	if (wait->pid && (!awaited || awaited->exited))
		exit_ns = sim->now_ns;
	const uint64_t until = MIN(exit_ns, wait->deadline_ns);

	if (until == NO_DEADLINE) /* nothing would ever end it */
		return -EDEADLK;
	if (caller && !wait->busy)
		task_want(sim, caller, -1, false);
	sim_advance_to(sim, until);
	if (caller && !wait->busy)
		task_want(sim, caller, cpu, false);
	if (until != exit_ns)
		return WAKE_DEADLINE;
	script_terminate(self, wait->pid, end);
	return WAKE_EXIT;
}
