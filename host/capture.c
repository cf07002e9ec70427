#include "host/capture.h"

#include "core/abi/generic.h"
#include "core/machine/load.h"
#include "host/host.h"

#include <stdlib.h>
#include <string.h>

enum { ASSUMED_COUNTERS = 4, PLACEHOLDER_EVENT = 0xfe };

struct capturer {
	struct capture *capture;
	struct arena *arena;
	struct backend *backend;
	const struct machine *base;
	struct text unprobed;
	int probe_error;
};

static const struct pmu *base_pmu(const struct capturer *c, const struct pmu *pmu)
{
	for (size_t i = 0; c->base && i < c->base->hardware.pmus.n; i++)
		if (pmu_matches(pmu, c->base->hardware.pmus.v[i].family))
			return &c->base->hardware.pmus.v[i];
	return NULL;
}

/* The kernel says whether a generic event exists. Its code comes from sysfs, or the architecture.
 */
static void probe_table_entry(struct capturer *c, const struct pmu *pmu, uint32_t type,
			      uint64_t config, struct table_entry *entry)
{
	static const uint64_t arm_codes[NR_GENERIC_EVENTS] = { 0x11, 0x08, 0x04, 0x03, 0x21,
							       0x10, 0x1d, 0x23, 0x24 };
	struct diag unused;
	uint32_t alias_type;
	uint64_t alias_config;

	entry->err = capture_probe_event(c->backend, pmu, type, config);
	if (entry->err)
		return;
	entry->encoding.config[0] = PLACEHOLDER_EVENT | (uint64_t)(cache_event_index(config) + 1)
								<< 8;
	if (pmu->driver == DRIVER_ARM && type == PERF_TYPE_HARDWARE)
		entry->encoding.config[0] = arm_codes[config];
	for (size_t i = 0; pmu->driver == DRIVER_X86 && i < pmu->aliases.n; i++) {
		if (generic_lookup(pmu->aliases.v[i].name, &alias_type, &alias_config) &&
		    alias_type == type && alias_config == config) {
			entry->encoding = (struct encoding){ 0 };
			pmu_encode(pmu, pmu->aliases.v[i].terms, &entry->encoding, NOWHERE,
				   &unused);
		}
	}
}

/* What every CPU of the architecture has in common: which events its fixed counters take. */
static int assume_rules(struct capturer *c, struct pmu *pmu)
{
	static const struct {
		int event, umask, fixed;
		bool also_general;
	} x86[] = { { 0xc0, 0, 0, true },
		    { 0x3c, 0, 1, true },
		    { 0x00, 3, 2, false },
		    { 0x00, 4, 3, false },
		    { 0x3c, 1, 2, true } };

	for (uint64_t i = 0; i < NR_GENERIC_EVENTS; i++)
		probe_table_entry(c, pmu, PERF_TYPE_HARDWARE, i, &pmu->generic[i]);
	for (int i = 0; i < NR_CACHE_EVENTS; i++)
		probe_table_entry(c, pmu, PERF_TYPE_HW_CACHE, cache_event_config(i),
				  &pmu->cache[i]);
	if (pmu->driver == DRIVER_ARM) {
		PUSH(c->arena, pmu->constraints,
		     (struct constraint){ 0x11, 0x11, 0,
					  .counters =
						  GENERAL_COUNTERS | BIT(FIRST_FIXED_COUNTER) });
		return 0;
	}
	/* The last entry holds only where the kernel itself uses that code for ref-cycles. */
	const size_t entries =
		COUNT_OF(x86) -
		(pmu->generic[PERF_COUNT_HW_REF_CPU_CYCLES].encoding.config[0] != 0x13c);

	for (size_t i = 0; i < entries; i++)
		if (x86[i].fixed < pmu->fixed_counters)
			PUSH(c->arena, pmu->constraints,
			     (struct constraint){
				     x86[i].event, x86[i].event, x86[i].umask, true,
				     .counters = BIT(FIRST_FIXED_COUNTER + x86[i].fixed) |
						 (x86[i].also_general ? GENERAL_COUNTERS : 0) });
	return 0;
}

static int complete_pmu(struct capturer *c, struct pmu *pmu)
{
	const struct pmu *known = base_pmu(c, pmu);

	pmu->catalog = known ? known->catalog : (aliases){ 0 };
	if (!pmu_has_counters(pmu))
		return 0;
	pmu->counters = known ? known->counters : ASSUMED_COUNTERS;
	pmu->fixed_counters = known ? known->fixed_counters : 0;
	pmu->validates_groups = true;
	const int err = capture_probe_counters(c->backend, pmu);

	if (err) {
		text_add(&c->unprobed, "%s%s", c->unprobed.length ? ", " : "", pmu->name);
		c->probe_error = err;
	}
	if (known)
		pmu->constraints = known->constraints;
	c->capture->has_core_pmu |= pmu_is_core(pmu);
	return pmu_is_core(pmu) && !known ? assume_rules(c, pmu) : 0;
}

static int note(struct capturer *c, const char *text)
{
	return strings_push(c->arena, &c->capture->notes, arena_printf(c->arena, "note: %s", text));
}

static int add_notes(struct capturer *c, const struct machine *machine)
{
	if (!c->capture->has_core_pmu)
		TRY(note(c,
			 "this computer shows no hardware PMU, as is usual in a virtual machine"));
	else if (!c->base)
		TRY(note(c, arena_printf(c->arena,
					 "%s is not taken from a built-in model, so its "
					 "constraints are unknown, and so are its shared "
					 "registers and the codes of its cache events: every event "
					 "is taken to fit any general counter",
					 machine->hardware.cpuid)));
	if (c->probe_error)
		TRY(note(c, arena_printf(c->arena,
					 "could not probe the counters of %s (%s), so their "
					 "numbers are assumed",
					 text_get(&c->unprobed), strerror(-c->probe_error))));
	return 0;
}

static int write_text(struct capturer *c, const struct machine *machine)
{
	char *bytes = NULL;
	size_t length;
	FILE *stream = open_memstream(&bytes, &length);

	if (!stream)
		return -ENOMEM;
	for (size_t i = 0; i < c->capture->notes.n; i++)
		fprintf(stream, "# %s\n", c->capture->notes.v[i]);
	int err = machine_write(stream, machine, c->base);

	if (fclose(stream) || !bytes)
		err = -ENOMEM;
	if (!err)
		c->capture->text = arena_strdup(c->arena, bytes);
	free(bytes);
	return err;
}

static int capture_with(struct capturer *c)
{
	const struct machine *seen = c->backend->machine;
	struct machine machine = *seen;

	c->base = c->capture->use_builtin && machine_core_pmu(seen, -1) ? seen->model : NULL;
	machine.name = "captured";
	machine.constraints_unknown = !c->base;
	memset(&machine.hardware.pmus, 0, sizeof(machine.hardware.pmus));
	for (size_t i = 0; i < seen->hardware.pmus.n; i++) {
		struct pmu pmu = seen->hardware.pmus.v[i];

		TRY(complete_pmu(c, &pmu));
		PUSH(c->arena, machine.hardware.pmus, pmu);
	}
	TRY(add_notes(c, &machine));
	return write_text(c, &machine);
}

int capture_host(struct capture *capture, struct diag *diag)
{
	struct capturer c = { .capture = capture,
			      .arena = capture->arena,
			      .unprobed.arena = capture->arena };

	TRY(host_new(&c.backend, diag));
	const int err = capture_with(&c);

	backend_free(c.backend);
	return arena_status(capture->arena, err);
}
