/* Finds out how many counters a PMU has, by building groups until the kernel objects. */
#include "core/abi/readout.h"
#include "core/base/number.h"
#include "host/capture.h"

/* A group under construction. Its leader stays disabled, so it takes no counter from anyone. */
struct probe {
	struct backend *backend;
	const struct pmu *pmu;
	int handles[MAX_COUNTERS];
	int count;
};

static struct open_call call_for(const struct pmu *pmu, uint32_t type, uint64_t config, int leader)
{
	const bool core = pmu_is_core(pmu);
	struct open_call call = {
		/* Arm validates a disabled leader only if it would be enabled at exec. */
		.attr = { .size = sizeof(call.attr),
			  .type = type,
			  .config = config,
			  .read_format = FORMAT_TIMES,
			  .disabled = leader < 0,
			  .enable_on_exec = core && leader < 0,
			  .exclude_kernel = core,
			  .exclude_hv = core },
		.pid = core ? 0 : -1,
		.cpu = core ? -1 : cpuset_next(&pmu->cpus, -1),
		.group = leader,
		.flags = PERF_FLAG_FD_CLOEXEC,
	};

	if (attr_is_generic(&call.attr) && pmu->lists_cpus && pmu->driver == DRIVER_X86)
		call.attr.config |= (uint64_t)pmu->type << EXTENDED_TYPE_SHIFT;
	return call;
}

static int add(struct probe *p, uint32_t type, uint64_t config)
{
	const struct open_call call = call_for(p->pmu, type, config, p->count ? p->handles[0] : -1);
	const int handle = p->backend->ops->open(p->backend, &call);

	TRY(handle);
	p->handles[p->count++] = handle;
	return 0;
}

static void drop(struct probe *p, int keep)
{
	while (p->count > keep)
		p->backend->ops->close(p->backend, p->handles[--p->count]);
}

int capture_probe_event(struct backend *backend, const struct pmu *pmu, uint32_t type,
			uint64_t config)
{
	struct probe p = { .backend = backend, .pmu = pmu };
	const int err = add(&p, type, config);

	drop(&p, 0);
	return err;
}

/* An event that any general counter, and no fixed one, can count. */
static int add_general(struct probe *p)
{
	if (p->pmu->driver == DRIVER_X86)
		return add(p, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES);
	return add(p, p->pmu->type, 1);
}

/* With the general counters full, whatever the group still takes has a fixed counter. */
static int count_fixed(struct probe *p)
{
	static const uint64_t x86[] = { 0x00c0, 0x003c, 0x0300, TOPDOWN_SLOTS };
	int fixed = 0;

	if (p->pmu->driver == DRIVER_UNCORE)
		return capture_probe_event(p->backend, p->pmu, p->pmu->type, 0xff) == 0;
	if (p->pmu->driver == DRIVER_ARM)
		return add(p, p->pmu->type, 0x11) == 0;
	while (p->pmu->driver == DRIVER_X86 && fixed < (int)COUNT_OF(x86) &&
	       add(p, p->pmu->type, x86[fixed]) == 0)
		fixed++;
	return fixed;
}

/* Whether the group gets on the PMU. Returns 1 if it does. */
static int runs(struct probe *p)
{
	const struct backend_ops *ops = p->backend->ops;
	const struct wait wait = { .deadline_ns =
					   ops->now(p->backend) + 3 * p->pmu->mux_interval_ns,
				   .busy = true };
	struct task_end unused;
	uint64_t words[3] = { 0 };

	TRY(ops->control(p->backend, p->handles[0], CONTROL_ENABLE, false));
	TRY(ops->wait(p->backend, &wait, &unused));
	TRY(ops->control(p->backend, p->handles[0], CONTROL_DISABLE, false));
	TRY(ops->read(p->backend, p->handles[0], words, sizeof(words)));
	return words[2] > 0;
}

static int probe(struct probe *p, struct pmu *pmu)
{
	int err = 0;

	while (!err && p->count <= MAX_GENERAL_COUNTERS)
		err = add_general(p);
	if (!p->count || (err && err != -EINVAL && err != -ENOSPC))
		return err;
	pmu->validates_groups = err;
	/* A driver that takes anything shows its size only in the largest group that runs. */
	for (int ran = err; !ran && p->count;) {
		drop(p, p->count - 1);
		ran = p->count ? runs(p) : 0;
		TRY(ran);
	}
	if (!p->count)
		return -EBUSY;
	pmu->counters = p->count;
	pmu->fixed_counters = pmu->validates_groups ? count_fixed(p) : 0;
	return 0;
}

int capture_probe_counters(struct backend *backend, struct pmu *pmu)
{
	struct probe p = { .backend = backend, .pmu = pmu };
	const int err = probe(&p, pmu);

	drop(&p, 0);
	return err;
}
