#include "analysis/setup/backend.h"

#include "analysis/setup/tables.h"
#include "host/host.h"

int open_simulated_backend(struct setup *setup, struct catalog *catalog, struct diag *diag)
{
	TRY(boot_sim(&setup->sim, catalog, diag));
	setup->backend = sim_backend(setup->sim);
	setup->catalog = catalog;
	return 0;
}

int open_real_backend(struct setup *setup, const char *events_dir, struct diag *diag)
{
	TRY(host_new(&setup->backend, diag));
	setup->host_catalog =
		(struct catalog){ .machine = setup->backend->machine, .events_dir = events_dir };
	setup->catalog = &setup->host_catalog;
	return 0;
}

int open_backend(struct setup *setup, const struct options *options, struct diag *diag)
{
	static const char *const simulated_only[] = { "set", "rival", "workload", "accuracy" };

	if (options_get(options, "machine")) {
		TRY(model_load(&setup->model, options, diag));
		return open_simulated_backend(setup, &setup->model.catalog, diag);
	}
	for (size_t i = 0; i < COUNT_OF(simulated_only); i++)
		if (options_get(options, simulated_only[i]))
			return FAIL(diag, NOWHERE, "--%s is for a simulated machine: add --machine",
				    simulated_only[i]);
	TRY(open_real_backend(setup, tables_find(&setup->model.arena, options), diag));
	setup->catalog->real = true;
	return model_find_cgroups(setup->catalog, options, diag);
}

void close_backend(struct setup *setup)
{
	catalog_free(&setup->host_catalog);
	backend_free(setup->backend);
	model_free(&setup->model);
	*setup = (struct setup){ 0 };
}

int setup_likeness(struct setup *setup, struct catalog **out, struct diag *diag)
{
	if (!setup->sim && !setup->model.machine) {
		TRY(model_load(&setup->model, &(struct options){ 0 }, diag));
		setup->model.catalog.events_dir = setup->catalog->events_dir;
		setup->model.catalog.cgroups = setup->catalog->cgroups;
	}
	*out = setup->sim ? setup->catalog : &setup->model.catalog;
	return 0;
}
