/* What every backend must do, with software events. */
#ifndef PMUSIM_TESTS_SUPPORT_CONTRACT_H
#define PMUSIM_TESTS_SUPPORT_CONTRACT_H

#include "tests/support/support.h"

/* A backend, and the two things that its interface cannot say. */
struct subject {
	struct backend *backend;
	int own_pid;
	/* Forks the calling task, has the child use this much CPU time, and reaps it. */
	void (*run_child)(struct subject *self, uint64_t cpu_ns);
};

/* `setup` points the state at a fresh subject before each test. Returns the number that failed. */
int contract_run(const char *name, CMFixtureFunction setup, CMFixtureFunction teardown);

#endif
