/* A stat run on a backend whose counters read whatever a test says. */
#ifndef PMUSIM_TESTS_SUPPORT_SCRIPTED_H
#define PMUSIM_TESTS_SUPPORT_SCRIPTED_H

#include "tests/support/support.h"

/* Set the fields above `model`, zero the rest, and call scripted_free() at the end. */
struct scripted {
	struct stat_run run;
	/* What an event has counted on a CPU since it was opened. */
	struct reading (*reading)(const struct scripted *self, const struct open_call *call);
	/* The error of an open, or 0. May be NULL. */
	int (*refusal)(const struct scripted *self, const struct open_call *call);
	/* Changes the events before they are opened. May be NULL. */
	void (*adjust)(struct event_list *list);
	const void *data;

	struct model model;
	struct backend backend;
	struct request request;
	struct selection selection;
	uint64_t now_ns;
	size_t runs_done;
	VEC(struct open_call) calls; /* a handle is a place here */
	VEC(struct cell) cells; /* of every row that was reported */
	strings labels; /* for each of them, "UNIT EVENT" */
};

/* `machine` is as for model_of(), and `line` holds perf stat's options. Groups are not read. */
void scripted_run(struct scripted *s, const char *machine, const char *line);
void scripted_free(struct scripted *s);

#endif
