/* The backend contract, on the simulator. */
#include "tests/support/contract.h"

#include <stdlib.h>

struct simulated {
	struct subject subject;
	struct model model;
	struct sim *sim;
};

static void run_child(struct subject *self, uint64_t cpu_ns)
{
	struct sim *sim = ((struct simulated *)self)->sim;
	const int child = sim_task_fork(sim, &(struct task_spec){ .parent = SIM_MAIN_PID });

	assert_ok(sim_task_place(sim, child, 0), NULL);
	sim_advance_to(sim, self->backend->ops->now(self->backend) + cpu_ns);
	assert_ok(sim_task_exit(sim, child), NULL);
}

static int setup(void **state)
{
	struct simulated *s = calloc(1, sizeof(*s));
	struct diag diag = { 0 };

	*state = s;
	if (!s)
		return -1;
	model_of(&s->model, "amd-zen2");
	assert_ok(boot_sim(&s->sim, &s->model.catalog, &diag), &diag);
	s->subject = (struct subject){ sim_backend(s->sim), SIM_MAIN_PID, run_child };
	return 0;
}

static int teardown(void **state)
{
	struct simulated *s = *state;

	backend_free(s->subject.backend);
	model_free(&s->model);
	free(s);
	return 0;
}

int main(void)
{
	return contract_run("simulator", setup, teardown);
}
