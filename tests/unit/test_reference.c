/* Holds the project against the reference material that may lie beside the checkout. */
#include "core/base/file.h"
#include "core/base/number.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <json.h>
#include <stdio.h>
#include <string.h>

static strings lines_of(struct arena *arena, const char *machine, const char *file)
{
	const char *path = reference_path(arena,
					  arena_printf(arena, "machines/%s/%s", machine, file)),
		   *text;
	struct diag diag = { 0 };
	strings lines = { 0 };

	assert_non_null(path);
	assert_ok(file_read(arena, path, &text, NULL, &diag), &diag);
	assert_ok(strings_split(arena, &lines, text, "\n"), NULL);
	return lines;
}

static const char *alias_file(const struct pmu *pmu, char *name)
{
	char *suffix = strrchr(name, '.');
	const struct alias *alias = alias_find(&pmu->aliases, name);

	if (alias || !suffix)
		return alias ? alias->terms : NULL;
	*suffix++ = '\0';
	alias = alias_find(&pmu->aliases, name);
	if (alias && strcmp(suffix, "scale") == 0)
		return alias->scale;
	if (alias && strcmp(suffix, "unit") == 0)
		return alias->unit;
	return alias && (strcmp(suffix, "per-pkg") == 0 ? alias->per_package : alias->snapshot)
		       ? "1"
		       : NULL;
}

/* What the machine would show in a PMU's sysfs file, or NULL. */
static const char *pmu_file(struct arena *arena, const struct pmu *pmu, char *file)
{
	if (strcmp(file, "type") == 0)
		return arena_printf(arena, "%" PRIu32, pmu->type);
	if (strcmp(file, "cpumask") == 0 || strcmp(file, "cpus") == 0)
		return cpuset_format(arena, &pmu->cpus);
	if (strcmp(file, "perf_event_mux_interval_ms") == 0)
		return arena_printf(arena, "%" PRIu64, pmu->mux_interval_ns / NS_PER_MS);
	if (strncmp(file, "format/", 7) == 0)
		return pmu_format(pmu, file + 7) ? pmu_format(pmu, file + 7)->text : NULL;
	if (strncmp(file, "events/", 7) == 0)
		return alias_file(pmu, file + 7);
	for (size_t i = 0; i < pmu->capabilities.n; i++)
		if (strcmp(file, arena_printf(arena, "caps/%s", pmu->capabilities.v[i].name)) == 0)
			return pmu->capabilities.v[i].value;
	return NULL;
}

/* The other files are switches, such as rdpmc, that have no bearing on scheduling. */
static bool is_modelled(const char *file)
{
	return strchr(file, '/') || strcmp(file, "type") == 0 || strncmp(file, "cpu", 3) == 0 ||
	       strncmp(file, "perf_event_mux", 14) == 0;
}

static void check_sysfs(struct arena *arena, const struct machine *machine)
{
	const strings lines = lines_of(arena, machine->name, "sysfs.txt");
	size_t pmus = 0, names = 0;

	for (size_t i = 0; i < lines.n; i++) {
		char name[64], file[128], value[256];

		if (sscanf(lines.v[i], "/sys/bus/event_source/devices/%63[^/]/%127[^:]: %255[^\n]",
			   name, file, value) != 3)
			continue;
		if (!is_modelled(file))
			continue;
		const struct pmu *pmu = machine_pmu_named(machine, name);

		pmus += strcmp(file, "type") == 0;
		names += strncmp(file, "format/", 7) == 0 ||
			 (strncmp(file, "events/", 7) == 0 && !strchr(file, '.'));
		const char *ours = pmu ? pmu_file(arena, pmu, file) : NULL;

		if (!ours || strcmp(ours, value) != 0)
			fail_msg("%s has %s where the kernel has %s", machine->name,
				 ours ? ours : "nothing", lines.v[i]);
	}
	assert_int_equal(machine->hardware.pmus.n, pmus);
	for (size_t i = 0; i < machine->hardware.pmus.n; i++)
		names -= machine->hardware.pmus.v[i].formats.n +
			 machine->hardware.pmus.v[i].aliases.n;
	assert_int_equal(names, 0);
}

static void check_topology(struct arena *arena, const struct machine *machine)
{
	const strings lines = lines_of(arena, machine->name, "topology.txt");
	strings ours = { 0 };

	strings_push(
		arena, &ours,
		arena_printf(arena, "online: %s", cpuset_format(arena, &machine->hardware.online)));
	FOR_EACH_CPU(cpu, &machine->hardware.online) {
		strings_push(arena, &ours,
			     arena_printf(arena, "cpu%d/topology/core_id: %d", cpu,
					  machine->hardware.cpus[cpu].core));
		strings_push(arena, &ours,
			     arena_printf(arena, "cpu%d/topology/physical_package_id: %d", cpu,
					  machine->hardware.cpus[cpu].socket));
	}
	for (size_t i = 0; i < ours.n; i++) {
		const char *line = arena_printf(arena, "/sys/devices/system/cpu/%s", ours.v[i]);
		size_t found = 0;

		while (found < lines.n && strcmp(lines.v[found], line) != 0)
			found++;
		if (found == lines.n)
			fail_msg("the kernel of %s does not say %s", machine->name, line);
	}
}

static void built_in_machines_are_as_recorded(void **state)
{
	(void)state;
	for (const char *const *name = recorded_machines; *name; name++) {
		struct model model;

		model_of(&model, *name);
		check_sysfs(&model.arena, model.machine);
		check_topology(&model.arena, model.machine);
		model_free(&model);
	}
}

static void compile(struct catalog *catalog, const struct metric *metric)
{
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct metric_use use;

	assert_ok(
		metric_compile(&arena, catalog, metric, &(struct metric_options){ 0 }, &use, &diag),
		&diag);
	arena_free(&arena);
}

static size_t compile_file(struct catalog *catalog, const char *path)
{
	json_object *root = json_object_from_file(path);
	size_t count = 0;

	assert_non_null(root);
	for (size_t i = 0;
	     json_object_is_type(root, json_type_array) && i < json_object_array_length(root);
	     i++) {
		for (const char *const *key = WORDS("MetricExpr", "MetricThreshold"); *key; key++) {
			const char *text = json_object_get_string(
				json_object_object_get(json_object_array_get_idx(root, i), *key));

			if (text && *text) {
				compile(catalog, &(struct metric){ .name = "it",
								   .expression = text,
								   .place.file = path });
				count++;
			}
		}
	}
	json_object_put(root);
	return count;
}

static size_t compile_below(struct model *model, const char *path)
{
	struct diag diag = { 0 };
	strings names = { 0 };
	size_t count = 0;

	if (!file_is_folder(path))
		return file_has_suffix(path, ".json") ? compile_file(&model->catalog, path) : 0;
	assert_ok(file_list(&model->arena, path, &names, &diag), &diag);
	for (size_t i = 0; i < names.n; i++)
		count += compile_below(model,
				       arena_printf(&model->arena, "%s/%s", path, names.v[i]));
	return count;
}

/* Without the project's reader of tables, so that no file can be passed over. */
static void every_expression_parses(void **state)
{
	struct model model;

	(void)state;
	model_of(&model, "intel-skylake");
	const size_t count = compile_below(&model, reference_path(&model.arena, "pmu-events"));

	print_message("%zu expressions and thresholds\n", count);
	assert_true(count > 0);
	model_free(&model);
}

static void each_machine_finds_its_tables_and_compiles_their_metrics(void **state)
{
	(void)state;
	for (const char *const *name = recorded_machines; *name; name++) {
		struct diag diag = { 0 };
		struct model model;

		model_of(&model, *name);
		model.catalog.events_dir = reference_path(&model.arena, "pmu-events");
		assert_ok(catalog_load(&model.catalog, &diag), &diag);
		assert_true(model.catalog.events.n > 0 && model.catalog.metrics.n > 0);
		for (size_t i = 0; i < model.catalog.metrics.n; i++)
			compile(&model.catalog, &model.catalog.metrics.v[i]);
		model_free(&model);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(built_in_machines_are_as_recorded),
		cmocka_unit_test(every_expression_parses),
		cmocka_unit_test(each_machine_finds_its_tables_and_compiles_their_metrics),
	};
	struct arena arena = { 0 };
	const bool present =
		reference_path(&arena, "machines") && reference_path(&arena, "pmu-events");

	arena_free(&arena);
	if (!present) {
		fputs("skipped: ../shared/machines and ../shared/pmu-events are not beside the "
		      "checkout\n",
		      stderr);
		return 77;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
