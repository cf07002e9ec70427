#include "harness/exec/environment.h"

#include "harness/exec/files/tree.h"

#include <stdlib.h>

/* A NULL value removes the variable. */
static int set_variable(const char *name, const char *value)
{
	return (value ? setenv(name, value, 1) : unsetenv(name)) ? -errno : 0;
}

static int extend_variable(struct arena *arena, const char *name, const char *more)
{
	const char *old = getenv(name);

	return set_variable(name, old && *old ? arena_printf(arena, "%s:%s", old, more) : more);
}

int environment_set(struct arena *arena, const struct exec_request *request, enum entrance entrance)
{
	const struct machine *machine = request->catalog->machine;
	const struct pmu *core = machine_core_pmu(machine, -1);
	const char *forced = core && request->libpfm == LIBPFM_FORCE ? core->pfm_name : NULL;
	const char *cpuid = machine->hardware.cpuid;

	/* An x86 perf complains of an id in Arm's form, and with none would use the host's tables.
	 */
	if (!*cpuid || machine_is_arm(machine))
		cpuid = "Other-0-0-0";
	/* perf and libpfm4 ask the CPUID instruction, which cannot be trapped. */
	TRY(set_variable("PERF_CPUID", cpuid));
	if (request->libpfm != LIBPFM_OFF) {
		TRY(set_variable("LIBPFM_FORCE_PMU", forced));
		TRY(set_variable("LIBPFM_ENCODE_INACTIVE", forced ? NULL : "1"));
	}
	TRY(set_variable("PMUSIM_CLOCK", request->virtual_clock ? OWN_FOLDER : NULL));
	if (entrance == ENTRANCE_AUTO || entrance == ENTRANCE_PRELOAD) {
		TRY(extend_variable(arena, "LD_PRELOAD", SHIM_PATH));
		/* GCC's AddressSanitizer otherwise refuses to start behind a preloaded library. */
		TRY(extend_variable(arena, "ASAN_OPTIONS", "verify_asan_link_order=0"));
	}
	return arena_status(arena, 0);
}
