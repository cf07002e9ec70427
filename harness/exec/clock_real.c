/*
 * The real clock. The host says how long each thread has run since the last look, but not when,
 * so each gets one unbroken stay on a simulated CPU.
 */
#include "harness/exec/server.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In /proc/TID/stat, counting from the field after the name. */
enum { USER_TIME_FIELD = 12 };

/* A task goes on a CPU, or off it. */
struct move {
	uint64_t at_ns;
	struct tracee *tracee;
	int cpu;
};

struct timetable {
	uint64_t from_ns, length_ns;
	uint64_t *used_ns; /* for each CPU */
	struct move *moves;
	size_t count;
};

static uint64_t time_run(struct server *server, const struct tracee *tracee)
{
	const char *text = tracee_file(&server->scratch, tracee, "schedstat", NULL);
	char *end;

	if (*text)
		return strtoull(text, NULL, 10);
	/* A kernel without scheduler statistics still counts ticks. */
	text = strrchr(tracee_file(&server->scratch, tracee, "stat", NULL), ')');
	for (int field = 0; text && field < USER_TIME_FIELD; field++)
		text = strchr(text + 1, ' ');
	if (!text)
		return 0;
	const uint64_t user = strtoull(text, &end, 10), system = strtoull(end, NULL, 10);

	return (user + system) * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
}

/* A task stays on its own CPU if that has room, and else borrows the emptiest that it may use. */
static void book(struct timetable *table, struct tracee *tracee, uint64_t run_ns)
{
	int cpu = tracee->cpu;

	run_ns = MIN(run_ns, table->length_ns);
	if (table->used_ns[cpu] + run_ns > table->length_ns)
		FOR_EACH_CPU(other, &tracee->allowed)
			if (table->used_ns[other] < table->used_ns[cpu])
				cpu = other;
	const uint64_t start_ns = table->from_ns + table->used_ns[cpu];

	run_ns = MIN(run_ns, table->length_ns - table->used_ns[cpu]);
	if (!run_ns)
		return;
	table->used_ns[cpu] += run_ns;
	table->moves[table->count++] = (struct move){ start_ns, tracee, cpu };
	table->moves[table->count++] = (struct move){ start_ns + run_ns, tracee, -1 };
}

static void book_tracee(struct server *server, struct timetable *table, struct tracee *tracee)
{
	const uint64_t total_ns = tracee->pid ? time_run(server, tracee) : 0;

	if (total_ns > tracee->run_ns) {
		book(table, tracee, total_ns - tracee->run_ns);
		tracee->run_ns = total_ns;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct move *a = left, *b = right;

	return a->at_ns != b->at_ns ? (a->at_ns > b->at_ns) - (a->at_ns < b->at_ns)
				    : a->cpu - b->cpu;
}

void clock_follow_host(struct server *server, const struct tracee *caller)
{
	const uint64_t until_ns = real_now() - server->started_ns, from_ns = server_now(server);
	struct timetable table = {
		.from_ns = from_ns,
		.length_ns = until_ns - from_ns,
		.used_ns = arena_alloc(&server->scratch, (size_t)server->machine->hardware.nr_cpus,
				       sizeof(*table.used_ns)),
		.moves = arena_alloc(&server->scratch, 2 * server->traps.tracees.all.n + 1,
				     sizeof(*table.moves)),
	};

	if (until_ns <= from_ns || !table.used_ns || !table.moves)
		return;
	/* Booked first, the caller is never the one that is moved. */
	FOR_EACH_TRACEE(tracee, &server->traps.tracees)
		if (tracee == caller)
			book_tracee(server, &table, tracee);
	FOR_EACH_TRACEE(tracee, &server->traps.tracees) {
		if (tracee == caller && table.count)
			continue;
		tracee_place(server, tracee, -1);
		book_tracee(server, &table, tracee);
	}
	qsort(table.moves, table.count, sizeof(*table.moves), by_time);
	for (size_t i = 0; i < table.count; i++) {
		sim_advance_to(server->sim, table.moves[i].at_ns);
		tracee_place(server, table.moves[i].tracee, table.moves[i].cpu);
	}
	sim_advance_to(server->sim, until_ns);
}
