/* Turns the MACHINE options into a machine. */
#include "analysis/setup/model.h"

#include "core/machine/load.h"
#include "host/capture.h"

#include <stdlib.h>

const char *model_events_dir(const struct options *options)
{
	const char *folder = options_get(options, "events-dir");

	if (!folder)
		folder = getenv("PMUSIM_EVENTS_DIR");
	return folder && *folder ? folder : NULL;
}

/* Makes `*list` a list that also holds `more`, or all its entries if that is a list. */
static int extend_list(struct arena *arena, const struct node **list, const struct node *more)
{
	const struct node *const parts[] = { *list, more };
	struct node *joined;

	if (!more)
		return 0;
	ALLOC(arena, joined, 1);
	*joined = (struct node){ .kind = NODE_LIST, .text = "", .place = more->place };
	struct node **tail = &joined->first;

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		const bool many = parts[i] && parts[i]->kind == NODE_LIST;

		for (const struct node *entry = many ? parts[i]->first : parts[i]; entry;
		     entry = many ? entry->next : NULL) {
			ALLOC(arena, *tail, 1);
			**tail = *entry;
			(*tail)->next = NULL;
			tail = &(*tail)->next;
		}
	}
	*list = joined;
	return 0;
}

/* The file holds `workload` and `rivals` as a scenario does, or is itself a workload. */
static int add_workload_file(struct model *model, const char *path, struct diag *diag)
{
	struct node *documents;

	TRY(node_parse_file(&model->arena, path, &documents, diag));
	if (!documents->first)
		return FAIL(diag, documents->place, "the workload file is empty");
	FOR_EACH_CHILD(document, documents) {
		const struct node *workload = node_get(document, "workload"),
				  *rivals = node_get(document, "rivals");

		TRY(node_check_version(document, diag));
		if (workload || rivals)
			TRY(node_keys(document, WORDS("version", "workload", "rivals"), diag));
		TRY(extend_list(&model->arena, &model->machine->workload,
				workload || rivals ? workload : document));
		TRY(extend_list(&model->arena, &model->machine->rivals, rivals));
	}
	return 0;
}

int model_settings(struct arena *arena, const struct options *options, const struct node **out,
		   struct diag *diag)
{
	struct node *settings = NULL;

	for (size_t i = 0; i < options->given.n; i++)
		if (option_is(&options->given.v[i], "set"))
			TRY(machine_add_setting(arena, &settings, options->given.v[i].value, diag));
	*out = settings;
	return 0;
}

int model_load(struct model *model, const struct options *options, struct diag *diag)
{
	struct machine_source source = { .name = options_get(options, "machine") };
	TRY(model_settings(&model->arena, options, &source.settings, diag));
	if (!source.name) {
		struct capture capture = { .arena = &model->arena, .use_builtin = true };

		TRY(capture_host(&capture, diag));
		if (!capture.has_core_pmu)
			return FAIL_AS(-ENODEV, diag, NOWHERE,
				       "this computer shows no hardware PMU: choose a simulated "
				       "one with --machine (`pmusim machines` lists them)");
		source.name = "this machine";
		source.text = capture.text;
		model->captured = true;
		model->notes = capture.notes;
	}
	TRY(machine_load(&model->machine, &source, diag));
	model->catalog = (struct catalog){ .machine = model->machine,
					   .events_dir = model_events_dir(options) };
	for (size_t i = 0; i < options->given.n; i++) {
		const struct given_option *option = &options->given.v[i];
		const struct node rival = { .kind = NODE_SCALAR,
					    .text = option->value,
					    .place = { "--rival", 1, 1 } };

		if (option_is(option, "rival"))
			TRY(extend_list(&model->arena, &model->machine->rivals, &rival));
		if (option_is(option, "workload"))
			TRY(add_workload_file(model, option->value, diag));
	}
	return arena_status(&model->arena, 0);
}

void model_free(struct model *model)
{
	catalog_free(&model->catalog);
	machine_free(model->machine);
	arena_free(&model->arena);
	model->machine = NULL;
}
