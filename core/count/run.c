#include "core/count/run.h"

#include <math.h>
#include <string.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

static uint64_t now(const struct stat_run *run)
{
	return run->backend->ops->now(run->backend);
}

/* With `only` set, just that thread of the process. */
static int add_threads(struct stat_run *run, int pid, bool only, struct map *seen,
		       struct diag *diag)
{
	struct arena *arena = run->selection->list.arena;
	threads found = { 0 };
	const int err = run->backend->ops->threads(run->backend, pid, arena, &found);

	if (err)
		return err == -ENOMEM ? err
				      : FAIL_AS(err, diag, NOWHERE, "there is no task %d", pid);
	for (size_t i = 0; i < found.n; i++) {
		const char *key = arena_printf(arena, "%d", found.v[i].tid);

		if ((only && found.v[i].tid != pid) || map_get(seen, key, NULL))
			continue;
		TRY(map_put(arena, seen, key, 0));
		PUSH(arena, run->session.targets,
		     (struct target){ found.v[i].tid, -1, found.v[i].name });
	}
	return 0;
}

static int find_targets(struct stat_run *run, struct diag *diag)
{
	const struct request *request = run->request;
	struct session *session = &run->session;
	struct arena *arena = run->selection->list.arena;
	struct map seen = { 0 };

	session->tasks_may_vanish = true;
	for (size_t i = 0; i < request->pids.n; i++)
		TRY(add_threads(run, request->pids.v[i], false, &seen, diag));
	for (size_t i = 0; i < request->tids.n; i++)
		TRY(add_threads(run, request->tids.v[i], true, &seen, diag));
	if (request_attaches(request))
		return 0;
	if (run->selection->aggregation == PER_THREAD)
		return add_threads(run, -1, false, &seen, diag);
	if (!run->selection->cpu_wide) {
		session->enable_on_exec = !request->delay_ns;
		PUSH(arena, session->targets, (struct target){ run->task, -1, "" });
		return 0;
	}
	FOR_EACH_CPU(cpu,
		     request->cpu_list ? &request->cpus : &run->backend->machine->hardware.online)
		PUSH(arena, session->targets, (struct target){ -1, cpu, "" });
	return 0;
}

static int wait_until(struct stat_run *run, uint64_t deadline_ns)
{
	const struct request *request = run->request;
	const size_t pids = request->pids.n,
		     attached = request_has_task(request) ? 0 : pids + request->tids.n;
	struct wait wait = { .deadline_ns = deadline_ns, .pid = run->task };
	int wake = WAKE_EXIT;

	/* With no command, the run lasts until all the tasks of -p and -t have ended. */
	for (size_t i = 0; wake == WAKE_EXIT && i < MAX(attached, 1); i++) {
		if (attached)
			wait.pid = i < pids ? request->pids.v[i] : request->tids.v[i - pids];
		wake = run->backend->ops->wait(run->backend, &wait, &run->end);
	}
	if (wake == WAKE_EXIT)
		run->task = 0;
	run->interrupted |= wake == WAKE_INTERRUPT;
	return wake;
}

static int start_counting(struct stat_run *run, struct diag *diag)
{
	const struct request *request = run->request;

	if (!request->delay_ns)
		TRY(session_control(&run->session, CONTROL_ENABLE));
	run->start_ns = now(run);
	const int err = run->task ? run->backend->ops->release(run->backend, run->task) : 0;

	if (err == -ENOMEM)
		return err;
	if (err) {
		stat_end(run);
		run->end.status = err == -ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
		return FAIL_AS(-ENOEXEC, diag, NOWHERE, "cannot run '%.200s': %s",
			       request->command ? request->command[0] : "the task", strerror(-err));
	}
	if (request->delay_ns) {
		TRY(wait_until(run, run->start_ns + request->delay_ns));
		TRY(session_control(&run->session, CONTROL_ENABLE));
		run->start_ns = now(run);
	}
	run->last_report_ns = run->start_ns;
	return 0;
}

int stat_begin(struct stat_run *run, struct diag *diag)
{
	const struct request *request = run->request;
	const targets earlier = run->session.targets;

	run->session = (struct session){ .backend = run->backend,
					 .list = &run->selection->list,
					 .witness = run->witness,
					 .inherit = request->inherit,
					 .carry_on = run->carry_on };
	if (request_has_task(request)) {
		const struct command command = { request->command,
						 request->has_duration ? request->duration_ns
								       : NO_DEADLINE,
						 request->task_cpu, request_attaches(request) };
		const int pid = run->backend->ops->spawn(run->backend, &command, diag);

		TRY(pid);
		run->task = pid;
	}
	if (earlier.n && (run->selection->cpu_wide || request_attaches(request))) {
		run->session.targets = earlier;
		run->session.tasks_may_vanish = true;
	} else {
		TRY(find_targets(run, diag));
	}
	TRY(session_open(&run->session, diag));
	if (!run->tally.runs)
		TRY(tally_init(&run->tally, &run->session, run->selection->aggregation,
			       request->cache_level));
	return start_counting(run, diag);
}

/* Returns whether this was the last of the repeated runs. */
static bool average_times(struct stat_run *run, struct report *report)
{
	const double runs = (double)run->tally.runs, elapsed = (double)report->times.elapsed_ns;
	const double step = elapsed - run->elapsed_mean;

	run->elapsed_mean += step / runs;
	run->elapsed_squares += step * (elapsed - run->elapsed_mean);
	report->times.elapsed_ns = (uint64_t)run->elapsed_mean;
	report->elapsed_noise_ns = runs > 1 ? sqrt(run->elapsed_squares / (runs - 1) / runs) : 0;
	return run->tally.runs == run->request->repeat || run->interrupted;
}

static int report_until(struct stat_run *run, uint64_t end_ns)
{
	struct report report = {
		.request = run->request,
		.selection = run->selection,
		.session = &run->session,
		.tally = &run->tally,
		.times = { end_ns - run->last_report_ns, run->end.user_ns, run->end.system_ns },
		.interval_end_ns = end_ns - run->start_ns,
		.interval = run->intervals,
	};
	struct arena scratch = { 0 };

	run->last_report_ns = end_ns;
	run->intervals += run->request->interval_ns > 0;
	TRY(session_read(&run->session));
	tally_update(&run->tally, &run->session, &report.times, run->request->scale);
	if (run->request->repeat > 1) {
		TRY(tally_add_run(&run->tally, &run->session));
		if (!average_times(run, &report))
			return 0;
	}
	int err = report_build(&scratch, &report);

	if (!err)
		err = run->deliver(run, &report);
	arena_free(&scratch);
	return err;
}

static void stop_task(struct stat_run *run)
{
	if (run->task)
		run->backend->ops->terminate(run->backend, run->task, &run->end);
	if (run->task && !run->interrupted) /* it was stopped on purpose */
		run->end.status = 0;
	run->task = 0;
}

int stat_stop(struct stat_run *run)
{
	const uint64_t end_ns = now(run);

	TRY(session_control(&run->session, CONTROL_DISABLE));
	stop_task(run);
	return report_until(run, end_ns);
}

int stat_complete(struct stat_run *run)
{
	const struct request *request = run->request;
	uint64_t limit = request->timeout_ns ? run->start_ns + request->timeout_ns : NO_DEADLINE;

	if (request->interval_count)
		limit = MIN(limit, run->start_ns + request->interval_count * request->interval_ns);
	if (limit == NO_DEADLINE && run->unattended && !request_has_task(request))
		limit = run->start_ns + request->duration_ns;
	while (!run->interrupted && (run->task || !request_has_task(request))) {
		const uint64_t next =
			request->interval_ns
				? run->start_ns + (run->intervals + 1) * request->interval_ns
				: NO_DEADLINE;
		const int wake = wait_until(run, MIN(next, limit));

		TRY(wake);
		if (wake != WAKE_DEADLINE || next >= limit)
			break;
		TRY(report_until(run, now(run)));
	}
	return stat_stop(run);
}

void stat_end(struct stat_run *run)
{
	session_close(&run->session);
	stop_task(run);
}

int stat_run_all(struct stat_run *run, struct diag *diag)
{
	for (uint64_t i = 0; i < run->request->repeat && !run->interrupted; i++) {
		stat_end(run);
		TRY(stat_begin(run, diag));
		TRY(stat_complete(run));
	}
	return 0;
}
