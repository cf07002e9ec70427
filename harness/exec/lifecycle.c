/* Mirrors each real thread's fork, exec, exit and affinity in its simulated task. */
#include "core/base/quote.h"
#include "harness/exec/server.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TASK_NAME = 15 };

int tracee_add(struct server *server, pid_t tid, struct tracee **out)
{
	PUSH(server->arena, server->traps.tracees.all, NULL);
	struct tracee *tracee = calloc(1, sizeof(*tracee));

	server->traps.tracees.all.n--;
	if (!tracee)
		return -ENOMEM;
	tracee->proc = -1;
	tracee->allowed = server->machine->hardware.online;
	tracee->cpu = cpuset_next(&tracee->allowed, -1);
	const int err = tracee_renumber(tracee, tid);

	if (err) {
		free(tracee);
		return err;
	}
	*out = server->traps.tracees.all.v[server->traps.tracees.all.n++] = tracee;
	return 0;
}

void tracee_remove(struct server *server, struct tracee *tracee)
{
	size_t kept = 0;

	for (size_t i = 0; i < server->traps.tracees.all.n; i++)
		if (server->traps.tracees.all.v[i] != tracee)
			server->traps.tracees.all.v[kept++] = server->traps.tracees.all.v[i];
	server->traps.tracees.all.n = kept;
	if (tracee->pid)
		sim_task_exit(server->sim, tracee->pid);
	close(tracee->proc);
	free(tracee);
}

static pid_t status_field(struct server *server, const struct tracee *tracee, const char *label)
{
	const char *found = strstr(tracee_file(&server->scratch, tracee, "status", NULL), label);

	return found ? (pid_t)strtol(found + strlen(label), NULL, 10) : 0;
}

/* With nothing open, the real clock need not be followed until something is. */
static void catch_up(struct server *server, struct tracee *tracee)
{
	if (server->open_events || server->request->virtual_clock)
		clock_sync(server, tracee);
}

int tracee_start(struct server *server, struct tracee *tracee, struct tracee *parent)
{
	tracee->process = status_field(server, tracee, "\nTgid:");
	if (parent) {
		catch_up(server, parent);
		tracee->allowed = parent->allowed;
		tracee->cpu = parent->cpu;
		tracee->stepped = parent->stepped;
	}
	const int pid = sim_task_fork(
		server->sim, &(struct task_spec){ .parent = parent ? parent->pid : 0,
						  .thread = tracee->process != tracee->tid });

	TRY(pid);
	tracee->pid = pid;
	trace_line(server, parent, "fork", arena_printf(&server->scratch, ",\"child\":%d", pid));
	return 0;
}

/*
 * Finds a thread, or starts it under the parent that /proc gives. Unless it is `known_ours`, it
 * must descend from a thread that is; else the result is NULL.
 */
struct tracee *tracee_adopt(struct server *server, pid_t tid, bool known_ours)
{
	struct tracee *tracee = tracee_find(&server->traps.tracees, tid);

	if (tracee && !server->escort && tracee_is_gone(tracee)) { /* its number is in use again */
		tracee_remove(server, tracee);
		tracee = NULL;
	}
	if (tracee || tid <= 1 || tid == server->self || tracee_add(server, tid, &tracee))
		return tracee;
	const pid_t process = status_field(server, tracee, "\nTgid:");
	const pid_t above = process != tid ? process : status_field(server, tracee, "\nPPid:");
	struct tracee *parent = tracee_adopt(server, above, false);

	if ((parent || known_ours) && tracee_start(server, tracee, parent) == 0)
		return tracee;
	tracee_remove(server, tracee);
	return NULL;
}

void tracee_exec(struct server *server, struct tracee *tracee, const char *name)
{
	catch_up(server, tracee);
	if (!tracee->pid)
		return;
	sim_task_exec(server->sim, tracee->pid, name);
	trace_line(
		server, tracee, "exec",
		arena_printf(&server->scratch, ",\"name\":%s", quote_json(&server->scratch, name)));
	clock_note_exec(server, tracee);
}

void tracee_end(struct server *server, struct tracee *tracee)
{
	if (!tracee->pid || server->ended)
		return;
	catch_up(server, tracee);
	clock_note_exit(server, tracee);
	trace_line(server, tracee, "exit", "");
	sim_task_exit(server->sim, tracee->pid);
	tracee->pid = 0;
	tracee->placed = false;
}

/* Being trapped has introduced the caller. This is also the time to forget the dead. */
int serve_arrival(void *self, const struct trap *trap)
{
	struct server *server = self;
	for (size_t i = server->traps.tracees.all.n; i-- > 0;) {
		struct tracee *tracee = server->traps.tracees.all.v[i];

		if (tracee != trap->tracee && tracee_is_gone(tracee))
			tracee_remove(server, tracee);
	}
	return CALL_PASS;
}

/* With no escort, an attempt to exec has to stand for the exec. */
int serve_exec(void *self, const struct trap *trap)
{
	struct server *server = self;
	char path[PATH_MAX];

	if (tracee_read_string(trap->tracee, trap->args[1], path, sizeof(path)) == 0)
		tracee_exec(server, trap->tracee,
			    arena_printf(&server->scratch, "%.*s", MAX_TASK_NAME, basename(path)));
	return CALL_PASS;
}

int serve_exit(void *self, const struct trap *trap)
{
	struct server *server = self;
	tracee_end(server, trap->tracee);
	FOR_EACH_TRACEE(tracee, &server->traps.tracees)
		if (trap->number == SYS_exit_group && tracee->process == trap->tracee->process)
			tracee_end(server, tracee);
	return CALL_PASS;
}

static struct tracee *affinity_target(struct server *server, const struct trap *trap)
{
	return (pid_t)trap->args[0] ? tracee_adopt(server, (pid_t)trap->args[0], false)
				    : trap->tracee;
}

int serve_get_affinity(void *self, const struct trap *trap)
{
	struct server *server = self;
	const struct tracee *tracee = affinity_target(server, trap);
	const size_t size =
		((size_t)server->machine->hardware.nr_cpus + 63) / 64 * sizeof(uint64_t);
	const size_t room = (uint32_t)trap->args[1];

	if (!tracee)
		return CALL_PASS;
	if (room < size || room % sizeof(uint64_t))
		return -EINVAL;
	const int err = tracee_write(trap->tracee, trap->args[2], &tracee->allowed, size);

	return err == -EPERM ? CALL_PASS : err ? err : (int)size;
}

/* Only the simulated task moves: the host may not have such a CPU. */
int serve_set_affinity(void *self, const struct trap *trap)
{
	struct server *server = self;
	struct tracee *tracee = affinity_target(server, trap);
	struct cpuset set = { 0 };
	const int err = tracee_read(trap->tracee, trap->args[2], &set,
				    MIN((uint32_t)trap->args[1], sizeof(set)));

	if (!tracee || err == -EPERM)
		return CALL_PASS;
	TRY(err);
	for (size_t i = 0; i < COUNT_OF(set.words); i++)
		set.words[i] &= server->machine->hardware.online.words[i];
	if (!cpuset_count(&set))
		return -EINVAL;
	catch_up(server, trap->tracee);
	tracee->allowed = set;
	if (cpuset_has(&set, tracee->cpu))
		return 0;
	tracee->cpu = cpuset_next(&set, -1);
	if (tracee->placed)
		tracee_place(server, tracee, tracee->cpu);
	trace_line(server, tracee, "migrate",
		   arena_printf(&server->scratch, ",\"cpu\":%d", tracee->cpu));
	return 0;
}
