#include "harness/scenario/runner.h"

#include "core/machine/load.h"
#include "host/host.h"

#include <string.h>

int runner_configure(struct runner *runner, const struct options *options, struct diag *diag)
{
	runner->events_dir = model_events_dir(options);
	runner->machine = options_get(options, "machine");
	return model_settings(&runner->arena, options, &runner->settings, diag);
}

void runner_free(struct runner *runner)
{
	for (size_t i = 0; i < runner->models.n; i++)
		model_free(runner->models.v[i]);
	catalog_free(&runner->host_catalog);
	backend_free(runner->host);
	arena_free(&runner->arena);
}

static int describe_source(struct runner *runner, const struct scenario *scenario,
			   struct machine_source *source, struct text *key)
{
	const struct node *const layers[] = { scenario->settings, runner->settings },
				 *named = scenario->machine;
	struct node *settings = NULL;

	*source = (struct machine_source){ .name = runner->machine ? runner->machine
								   : DEFAULT_MACHINE };
	if (!named && !runner->machine && runner->default_text)
		*source = (struct machine_source){ .name = "this machine",
						   .text = runner->default_text };
	if (named && !runner->machine) {
		source->name = named->kind == NODE_MAP ? "the scenario's machine" : named->text;
		source->tree = named->kind == NODE_MAP ? named : NULL;
		source->place = named->place;
		text_add(key, "%s\n", named->place.file);
		node_write(key, named);
	}
	for (size_t i = 0; i < COUNT_OF(layers); i++)
		FOR_EACH_CHILD(setting, layers[i])
			TRY(machine_put_setting(&runner->arena, &settings, setting->key, setting));
	source->settings = settings;
	if (settings)
		node_write(key, settings);
	return arena_status(&runner->arena, 0);
}

int runner_machine(struct runner *runner, const struct scenario *scenario, struct catalog **out,
		   struct diag *diag)
{
	struct text key = { .arena = &runner->arena };
	struct machine_source source;
	struct model *model;
	size_t index;

	TRY(describe_source(runner, scenario, &source, &key));
	if (map_get(&runner->known, text_get(&key), &index)) {
		*out = &runner->models.v[index]->catalog;
		return 0;
	}
	ALLOC(&runner->arena, model, 1);
	PUSH(&runner->arena, runner->models, model);
	TRY(machine_load(&model->machine, &source, diag));
	model->catalog =
		(struct catalog){ .machine = model->machine, .events_dir = runner->events_dir };
	*out = &model->catalog;
	return map_put(&runner->arena, &runner->known, text_get(&key), runner->models.n - 1);
}

int runner_open_host(struct runner *runner, struct diag *diag)
{
	if (runner->host)
		return 0;
	TRY(host_new(&runner->host, diag));
	runner->host_catalog = (struct catalog){ .machine = runner->host->machine,
						 .events_dir = runner->events_dir };
	return 0;
}

int runner_follow_host(struct runner *runner, struct diag *diag)
{
	struct arena *arena = &runner->arena;
	struct node *settings = NULL;

	TRY(runner_open_host(runner, diag));
	const struct machine *host = runner->host->machine;

	if (!runner->machine)
		return 0;
	TRY(machine_add_setting(arena, &settings,
				host->kernel.nmi_watchdog ? "nmi_watchdog=1" : "nmi_watchdog=0",
				diag));
	TRY(machine_add_setting(arena, &settings,
				host->limits.privileged
					? "paranoid=null"
					: arena_printf(arena, "paranoid=%d", host->kernel.paranoid),
				diag));
	FOR_EACH_CHILD(setting, runner->settings)
		TRY(machine_put_setting(arena, &settings, setting->key, setting));
	runner->settings = settings;
	return 0;
}

int runner_play(struct runner *runner, struct play *play, bool real, struct diag *diag)
{
	const bool named = runner->machine ? !play->any_machine : play->scenario->machine != NULL;
	struct catalog *catalog;

	TRY(runner_machine(runner, play->scenario, &catalog, diag));
	if (real) {
		TRY(runner_open_host(runner, diag));
		TRY(host_mismatch(play->arena, runner, play->scenario,
				  named ? catalog->machine : NULL, &play->skip, diag));
		play->backend = runner->host;
		play->catalog = &runner->host_catalog;
	} else {
		TRY(boot_sim(&play->sim, catalog, diag));
		play->backend = sim_backend(play->sim);
		play->catalog = catalog;
	}
	return play->skip ? 0 : play_scenario(play, diag);
}

static const char *keep(struct runner *runner, const char *text)
{
	return text ? arena_strdup(&runner->arena, text) : NULL;
}

static int keep_result(struct runner *runner, const struct play *play, struct result *out)
{
	struct failure *failures;

	*out = (struct result){ .scenario = play->scenario, .skip = keep(runner, play->skip) };
	if (play->failures.n) {
		ALLOC(&runner->arena, failures, play->failures.n);
		for (size_t i = 0; i < play->failures.n; i++) {
			const struct failure *f = &play->failures.v[i];

			failures[i] = (struct failure){ f->place,
							keep(runner, f->step),
							keep(runner, f->what),
							keep(runner, f->expected),
							keep(runner, f->actual),
							f->reason,
							keep(runner, f->cause) };
		}
		*out = (struct result){ play->scenario, RUN_FAILED, NULL, failures,
					play->failures.n };
	} else if (play->skip || !play->checks) {
		out->verdict = RUN_SKIPPED;
		out->skip = out->skip ? out->skip
				      : "none of its expectations can be checked on this backend";
	}
	return arena_status(&runner->arena, 0);
}

int runner_run(struct runner *runner, const struct scenario *scenario, bool real,
	       struct result *out, struct diag *diag)
{
	struct arena scratch = { 0 };
	struct play play = { .arena = &scratch, .scenario = scenario };
	int err = runner_play(runner, &play, real, diag);

	if (!err)
		err = keep_result(runner, &play, out);
	sim_free(play.sim);
	arena_free(&scratch);
	return err;
}
