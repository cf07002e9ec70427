#include "analysis/setup/stand_ins.h"

static int cpu_after(const struct cpuset *cpus, int cpu)
{
	return cpuset_next(cpus, cpuset_next(cpus, cpu) < 0 ? -1 : cpu);
}

int stand_ins_for_tasks(struct sim *sim, const struct request *request)
{
	const size_t pids = request->pids.n;
	int cpu = request->task_cpu < 0 ? cpu_after(sim_online(sim), -1) : request->task_cpu;

	for (size_t i = 0; i < pids + request->tids.n; i++) {
		const int pid = i < pids ? request->pids.v[i] : request->tids.v[i - pids];
		const int made = sim_task_fork(sim, &(struct task_spec){ .pid = pid });

		if (made == -EEXIST)
			continue;
		TRY(made);
		TRY(sim_task_place(sim, pid, cpu));
		cpu = cpu_after(sim_online(sim), cpu);
	}
	return 0;
}
