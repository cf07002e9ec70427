/* Decides whether the real machine can stand for the one that a scenario names. */
#include "harness/scenario/runner.h"
#include "host/capture.h"

#include <string.h>
#include <strings.h>

struct matcher {
	struct arena *arena;
	struct runner *runner;
	const struct machine *host;
	const char **skip;
};

static const char *on_off(bool on)
{
	return on ? "on" : "off";
}

static bool differs(struct matcher *m, const char *what, const char *wanted, const char *found)
{
	if (!*m->skip && strcmp(wanted, found) != 0)
		*m->skip = arena_printf(m->arena, "it needs %s %s, and this machine has %s", what,
					wanted, found);
	return *m->skip;
}

static const char *number(struct matcher *m, int value)
{
	return arena_printf(m->arena, "%d", value);
}

static void match_pmu_setting(struct matcher *m, const struct machine *model, const char *family,
			      const char *key)
{
	for (size_t i = 0; i < model->hardware.pmus.n && !*m->skip; i++) {
		const struct pmu *wanted = &model->hardware.pmus.v[i],
				 *found = machine_pmu_named(m->host, wanted->name);
		const char *what = arena_printf(m->arena, "%s.%s", wanted->name, key);

		if (!pmu_matches(wanted, family))
			continue;
		struct pmu probed = found ? *found : *wanted;

		if (!found || capture_probe_counters(m->runner->host, &probed))
			*m->skip = arena_printf(m->arena, "it sets %s, which cannot be probed here",
						what);
		else if (strcasecmp(key, "counters") == 0)
			differs(m, what, number(m, wanted->counters), number(m, probed.counters));
		else if (strcasecmp(key, "fixed_counters") == 0)
			differs(m, what, number(m, wanted->fixed_counters),
				number(m, probed.fixed_counters));
		else if (strcasecmp(key, "validates_groups") == 0)
			differs(m, what, on_off(wanted->validates_groups),
				on_off(probed.validates_groups));
		else
			*m->skip = arena_printf(
				m->arena, "it sets %s, which cannot be checked on a real machine",
				what);
	}
}

static void match_setting(struct matcher *m, const struct machine *model,
			  const struct node *setting)
{
	static const char *const harmless[] = { "sockets",     "dies",	    "nodes", "cores",
						"small_cores", "call_cost", NULL };
	const char *dot = strchr(setting->key, '.');
	struct diag unused;

	if (word_choose(setting->key, harmless, "", NOWHERE, &unused) >= 0)
		return;
	if (strcasecmp(setting->key, "nmi_watchdog") == 0)
		differs(m, "the NMI watchdog", on_off(model->kernel.nmi_watchdog),
			on_off(m->host->kernel.nmi_watchdog));
	else if (strcasecmp(setting->key, "threads") == 0)
		differs(m, "SMT", on_off(model->hardware.smt), on_off(m->host->hardware.smt));
	else if (strcasecmp(setting->key, "paranoid") == 0)
		differs(m, "an unprivileged user at paranoid level",
			number(m, model->kernel.paranoid),
			m->host->limits.privileged && m->host->kernel.paranoid >= 0
				? "a privileged user"
				: number(m, m->host->kernel.paranoid));
	else if (dot && strncasecmp(setting->key, "bperf.", 6) != 0 &&
		 strncasecmp(setting->key, "metrics.", 8) != 0)
		match_pmu_setting(
			m, model,
			arena_strndup(m->arena, setting->key, (size_t)(dot - setting->key)),
			dot + 1);
	else if (!*m->skip)
		*m->skip = arena_printf(m->arena, "it sets %s, which only a simulator can",
					setting->key);
}

static bool needs_simulator(const struct step *step)
{
	if (step->kind == STEP_STAT)
		return step->request->shared || request_attaches(step->request);
	if (step->kind == STEP_MIGRATE)
		return step->target != NO_STEP;
	return step->kind >= STEP_FORK && step->kind != STEP_COLLECT;
}

static int match_step(struct matcher *m, const struct step *step, struct diag *diag)
{
	struct catalog *catalog = &m->runner->host_catalog;
	struct selection selection;
	struct open_call call;
	int err = 0;

	if (needs_simulator(step)) {
		*m->skip = arena_printf(m->arena, "its %s step at line %u needs the simulator",
					step_words[step->kind], step->node->place.line);
		return 0;
	}
	if (step->expect->error || step->expect->fails)
		return 0;
	if (step->cpu >= 0 && !cpuset_has(&m->host->hardware.online, step->cpu))
		*m->skip =
			arena_printf(m->arena, "it needs CPU %d, and this machine has %s",
				     step->cpu, cpuset_format(m->arena, &m->host->hardware.online));
	else if (step->kind == STEP_OPEN)
		err = play_prepare_open(m->arena, catalog, step, &call, diag);
	else if (step->kind == STEP_STAT)
		err = selection_build(&selection, m->arena, catalog, step->request, diag);
	if (err != -ENODEV && err != -ENOENT && err != -ENXIO)
		return err;
	*m->skip = arena_printf(m->arena, "this machine lacks what it names: %s", diag->text);
	diag->text[0] = '\0';
	return 0;
}

int host_mismatch(struct arena *arena, struct runner *runner, const struct scenario *scenario,
		  const struct machine *model, const char **skip, struct diag *diag)
{
	struct matcher m = { arena, runner, runner->host->machine, skip };
	struct catalog *set;

	*skip = NULL;
	TRY(runner_machine(runner, scenario, &set, diag));
	if (model && !cpuids_agree(model->hardware.cpuid, m.host->hardware.cpuid))
		differs(&m, "the CPU", model->hardware.cpuid, m.host->hardware.cpuid);
	if (model && machine_core_pmu(model, -1)) {
		differs(&m, "a core PMU", "present",
			machine_core_pmu(m.host, -1) ? "present" : "none");
		differs(&m, "SMT", on_off(model->hardware.smt), on_off(m.host->hardware.smt));
		differs(&m, "the NMI watchdog", on_off(model->kernel.nmi_watchdog),
			on_off(m.host->kernel.nmi_watchdog));
	}
	FOR_EACH_CHILD(setting, scenario->settings)
		if (setting->kind != NODE_NULL)
			match_setting(&m, set->machine, setting);
	if (!*skip && (scenario->workload || scenario->rivals || set->machine->workload ||
		       set->machine->rivals))
		*skip = "its workload or rivals need the simulator";
	for (size_t i = 0; i < scenario->steps.n && !*skip; i++)
		TRY(match_step(&m, &scenario->steps.v[i], diag));
	return 0;
}
