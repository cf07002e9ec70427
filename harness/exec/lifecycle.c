/* Mirrors each real thread's fork, exec, exit and affinity in its simulated task. */
#include "core/base/quote.h"
#include "harness/exec/server.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum { MAX_TASK_NAME = 15 };

static pid_t status_field(struct server *server, const struct guest *guest, const char *label)
{
	const char *found = strstr(guest_file(server, guest, "status", NULL), label);

	return found ? (pid_t)strtol(found + strlen(label), NULL, 10) : 0;
}

/* With nothing open, the real clock need not be followed until something is. */
static void catch_up(struct server *server, struct guest *guest)
{
	if (server->open_events || server->request->virtual_clock)
		clock_sync(server, guest);
}

int guest_start(struct server *server, struct guest *guest, struct guest *parent)
{
	guest->process = status_field(server, guest, "\nTgid:");
	if (parent) {
		catch_up(server, parent);
		guest->allowed = parent->allowed;
		guest->cpu = parent->cpu;
		guest->stepped = parent->stepped;
	}
	const int pid = sim_task_fork(
		server->sim, &(struct task_spec){ .parent = parent ? parent->pid : 0,
						  .thread = guest->process != guest->tid });

	TRY(pid);
	guest->pid = pid;
	trace_line(server, parent, "fork", arena_printf(&server->scratch, ",\"child\":%d", pid));
	return 0;
}

/*
 * Finds a thread, or starts it under the parent that /proc gives. Unless it is `known_ours`, it
 * must descend from a thread that is; else the result is NULL.
 */
struct guest *guest_adopt(struct server *server, pid_t tid, bool known_ours)
{
	struct guest *guest = guest_find(server, tid);

	if (guest && !server->escort && guest_is_gone(guest)) { /* its number is in use again */
		guest_remove(server, guest);
		guest = NULL;
	}
	if (guest || tid <= 1 || tid == server->self || guest_add(server, tid, &guest))
		return guest;
	const pid_t process = status_field(server, guest, "\nTgid:");
	const pid_t above = process != tid ? process : status_field(server, guest, "\nPPid:");
	struct guest *parent = guest_adopt(server, above, false);

	if ((parent || known_ours) && guest_start(server, guest, parent) == 0)
		return guest;
	guest_remove(server, guest);
	return NULL;
}

void guest_exec(struct server *server, struct guest *guest, const char *name)
{
	catch_up(server, guest);
	if (!guest->pid)
		return;
	sim_task_exec(server->sim, guest->pid, name);
	trace_line(
		server, guest, "exec",
		arena_printf(&server->scratch, ",\"name\":%s", quote_json(&server->scratch, name)));
	clock_note_exec(server, guest);
}

void guest_end(struct server *server, struct guest *guest)
{
	if (!guest->pid || server->ended)
		return;
	catch_up(server, guest);
	clock_note_exit(server, guest);
	trace_line(server, guest, "exit", "");
	sim_task_exit(server->sim, guest->pid);
	guest->pid = 0;
	guest->placed = false;
}

/* Being trapped has introduced the caller. This is also the time to forget the dead. */
int serve_arrival(struct server *server, const struct trap *trap)
{
	for (size_t i = server->guests.n; i-- > 0;) {
		struct guest *guest = server->guests.v[i];

		if (guest != trap->guest && guest_is_gone(guest))
			guest_remove(server, guest);
	}
	return CALL_PASS;
}

/* With no escort, an attempt to exec has to stand for the exec. */
int serve_exec(struct server *server, const struct trap *trap)
{
	char path[PATH_MAX];

	if (guest_read_string(trap->guest, trap->args[1], path, sizeof(path)) == 0)
		guest_exec(server, trap->guest,
			   arena_printf(&server->scratch, "%.*s", MAX_TASK_NAME, basename(path)));
	return CALL_PASS;
}

int serve_exit(struct server *server, const struct trap *trap)
{
	guest_end(server, trap->guest);
	FOR_EACH_GUEST(guest, server)
		if (trap->number == SYS_exit_group && guest->process == trap->guest->process)
			guest_end(server, guest);
	return CALL_PASS;
}

static struct guest *affinity_target(struct server *server, const struct trap *trap)
{
	return (pid_t)trap->args[0] ? guest_adopt(server, (pid_t)trap->args[0], false)
				    : trap->guest;
}

int serve_get_affinity(struct server *server, const struct trap *trap)
{
	const struct guest *guest = affinity_target(server, trap);
	const size_t size =
		((size_t)server->machine->hardware.nr_cpus + 63) / 64 * sizeof(uint64_t);
	const size_t room = (uint32_t)trap->args[1];

	if (!guest)
		return CALL_PASS;
	if (room < size || room % sizeof(uint64_t))
		return -EINVAL;
	const int err = guest_write(trap->guest, trap->args[2], &guest->allowed, size);

	return err == -EPERM ? CALL_PASS : err ? err : (int)size;
}

/* Only the simulated task moves: the host may not have such a CPU. */
int serve_set_affinity(struct server *server, const struct trap *trap)
{
	struct guest *guest = affinity_target(server, trap);
	struct cpuset set = { 0 };
	const int err = guest_read(trap->guest, trap->args[2], &set,
				   MIN((uint32_t)trap->args[1], sizeof(set)));

	if (!guest || err == -EPERM)
		return CALL_PASS;
	TRY(err);
	for (size_t i = 0; i < COUNT_OF(set.words); i++)
		set.words[i] &= server->machine->hardware.online.words[i];
	if (!cpuset_count(&set))
		return -EINVAL;
	catch_up(server, trap->guest);
	guest->allowed = set;
	if (cpuset_has(&set, guest->cpu))
		return 0;
	guest->cpu = cpuset_next(&set, -1);
	if (guest->placed)
		guest_place(server, guest, guest->cpu);
	trace_line(server, guest, "migrate",
		   arena_printf(&server->scratch, ",\"cpu\":%d", guest->cpu));
	return 0;
}
