/* Reads perf's JSON event and metric tables for a machine's CPU id. */
#include "core/base/file.h"
#include "core/base/number.h"
#include "core/events/catalog.h"
#include "core/machine/cpuid.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct table_reader {
	struct catalog *catalog;
	struct arena *arena;
	struct diag *diag;
	struct place place;
	struct catalog *standard; /* the architecture's own events, which others refer to */
};

static const char *field(struct table_reader *r, const json_object *entry, const char *key)
{
	json_object *value = json_object_object_get(entry, key);
	const char *text = value ? json_object_get_string(value) : NULL;

	return text && *text ? arena_strdup(r->arena, text) : NULL;
}

/* The first of a list of numbers, such as "0xB7, 0xBB". */
static int number_field(struct table_reader *r, const json_object *entry, const char *key,
			uint64_t *out)
{
	const char *text = field(r, entry, key);

	*out = 0;
	if (text && !parse_u64(arena_strndup(r->arena, text, strcspn(text, ", ")), out))
		return FAIL(r->diag, r->place, "%s of %s must be a number below 2^64, not '%.100s'",
			    key, field(r, entry, "EventName"), text);
	return 0;
}

static const char *pmu_of_unit(struct arena *arena, const char *unit)
{
	static const char *const renamed[][2] = {
		{ "L3PMC", "amd_l3" },	    { "DFPMC", "amd_df" },	{ "UMCPMC", "amd_umc" },
		{ "CBO", "uncore_cbox" },   { "SBO", "uncore_sbox" },	{ "QPI LL", "uncore_qpi" },
		{ "UPI LL", "uncore_upi" }, { "iMPH-U", "uncore_arb" },
	};

	if (!unit || strcasecmp(unit, "core") == 0)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (strcmp(unit, renamed[i][0]) == 0)
			return renamed[i][1];
	return strncmp(unit, "cpu", 3) == 0
		       ? unit
		       : arena_printf(arena, "uncore_%s", arena_lower(arena, unit));
}

/* Intel's tables give these by pseudo-codes that name a fixed counter; perf opens the real code. */
static const char *architectural_terms(const char *name)
{
	if (strcasecmp(name, "inst_retired.any") == 0 ||
	    strcasecmp(name, "inst_retired.any_p") == 0)
		return "event=0xc0";
	if (strcasecmp(name, "cpu_clk_unhalted.thread") == 0 ||
	    strcasecmp(name, "cpu_clk_unhalted.core") == 0)
		return "event=0x3c";
	if (strcasecmp(name, "cpu_clk_unhalted.thread_any") == 0)
		return "event=0x3c,any=1";
	return strcasecmp(name, "cpu_clk_unhalted.ref") == 0 ? "event=0,umask=3" : NULL;
}

static int build_terms(struct table_reader *r, const json_object *entry, const char **out)
{
	static const char *const keys[][2] = {
		{ "UMask", "umask" },
		{ "CounterMask", "cmask" },
		{ "Invert", "inv" },
		{ "EdgeDetect", "edge" },
		{ "AnyThread", "any" },
		{ "PortMask", "ch_mask" },
		{ "FCMask", "fc_mask" },
		{ "RdWrMask", "rdwrmask" },
		{ "EnAllCores", "enallcores" },
		{ "EnAllSlices", "enallslices" },
		{ "SliceId", "sliceid" },
		{ "ThreadMask", "threadmask" },
		{ "ConfigCode", "config" },
	};
	const char *filter = field(r, entry, "Filter");
	struct text terms = { .arena = r->arena };
	uint64_t value, extension, msr;

	TRY(number_field(r, entry, "EventCode", &value));
	TRY(number_field(r, entry, "ExtSel", &extension));
	text_add(&terms, "event=%#" PRIx64, value | extension << 8);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		TRY(number_field(r, entry, keys[i][0], &value));
		if (value)
			text_add(&terms, ",%s=%#" PRIx64, keys[i][1], value);
	}
	TRY(number_field(r, entry, "MSRIndex", &msr));
	TRY(number_field(r, entry, "MSRValue", &value));
	if (msr) /* whichever register it is, its value travels in config1 */
		text_add(&terms, ",config1=%#" PRIx64, value);
	if (filter)
		text_add(&terms, ",%s", filter);
	*out = text_get(&terms);
	return 0;
}

static int add_event(struct table_reader *r, struct table_event event)
{
	struct catalog *catalog = r->catalog;

	event.same_name = SIZE_MAX;
	map_get(&catalog->event_names, event.alias.name, &event.same_name);
	PUSH(r->arena, catalog->events, event);
	return map_put(r->arena, &catalog->event_names, event.alias.name, catalog->events.n - 1);
}

static int read_event(struct table_reader *r, const json_object *entry, const char *name)
{
	const char *per_package = field(r, entry, "PerPkg"), *scale = field(r, entry, "ScaleUnit");
	struct table_event event = {
		.alias = { .name = arena_lower(r->arena, name),
			   .terms = architectural_terms(name),
			   .description = field(r, entry, "BriefDescription"),
			   .per_package = per_package && strcmp(per_package, "0") != 0,
			   .scale = scale },
		.pmu = pmu_of_unit(r->arena, field(r, entry, "Unit")),
		.counters = field(r, entry, "Counter"),
		.counters_no_smt = field(r, entry, "CounterHTOff"),
	};
	double unused;

	TRY(number_field(r, entry, "MSRIndex", &event.msr));
	if (scale)
		event.alias.unit = parse_real(scale, &unused);
	if (!event.alias.terms)
		TRY(build_terms(r, entry, &event.alias.terms));
	return add_event(r, event);
}

static int read_metric(struct table_reader *r, const json_object *entry, struct metric metric)
{
	const struct {
		const char *key, **value;
	} fields[] = {
		{ "MetricName", &metric.name },
		{ "MetricExpr", &metric.expression },
		{ "MetricGroup", &metric.groups },
		{ "MetricgroupNoGroup", &metric.ungrouped_in },
		{ "MetricThreshold", &metric.threshold },
		{ "ScaleUnit", &metric.scale_unit },
		{ "BriefDescription", &metric.description },
	};
	const char *constraint = field(r, entry, "MetricConstraint");

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		const char *text = field(r, entry, fields[i].key);

		if (text)
			*fields[i].value = text;
	}
	if (!metric.expression)
		return FAIL(r->diag, r->place, "the metric '%s' has no MetricExpr", metric.name);
	if (constraint &&
	    strcmp(constraint, "NO_NMI_WATCHDOG") == 0) /* its name before Linux 6.3 */
		metric.constraint = GROUP_UNLESS_WATCHDOG;
	for (int i = 0; constraint && metric_constraint_names[i]; i++)
		if (strcmp(constraint, metric_constraint_names[i]) == 0)
			metric.constraint = (enum metric_constraint)i;
	metric.pmu = pmu_of_unit(r->arena, field(r, entry, "Unit"));
	metric.place = r->place;
	PUSH(r->arena, r->catalog->metrics, metric);
	return 0;
}

static int read_entry(struct table_reader *r, json_object *entry)
{
	if (!json_object_is_type(entry, json_type_object))
		return FAIL(r->diag, r->place, "each entry of a table must be an object, not %.40s",
			    json_object_to_json_string(entry));
	const char *standard = field(r, entry, "ArchStdEvent"),
		   *name = field(r, entry, "EventName");
	size_t i;

	if (standard && r->standard) {
		if (map_get(&r->standard->event_names, standard, &i))
			return add_event(r, r->standard->events.v[i]);
		for (i = 0; i < r->standard->metrics.n; i++)
			if (strcasecmp(r->standard->metrics.v[i].name, standard) == 0)
				return read_metric(r, entry, r->standard->metrics.v[i]);
		return FAIL(r->diag, r->place,
			    "no file above this folder defines the ArchStdEvent '%s'", standard);
	}
	if (name)
		TRY(read_event(r, entry, name));
	if (json_object_object_get(entry, "MetricName") && field(r, entry, "MetricName"))
		return read_metric(r, entry, (struct metric){ .groups = "", .ungrouped_in = "" });
	return 0;
}

/* json-c says "unexpected character" for most of what people leave in a file. */
static const char *syntax_fault(const char *bytes, size_t at, enum json_tokener_error error)
{
	size_t before = at;

	while (before && strchr(" \t\r\n", bytes[before - 1]))
		before--;
	if (!before && !bytes[at])
		return "the file is empty; a table is a JSON list of objects";
	if (bytes[at] == '/' || bytes[at] == '#')
		return "JSON has no comments";
	if (before && bytes[before - 1] == ',' && (bytes[at] == ']' || bytes[at] == '}'))
		return "JSON allows no comma after the last entry";
	if (bytes[at] == '\'')
		return "JSON takes double quotes, not single ones";
	if (!at && (unsigned char)bytes[0] >= 0xfe)
		return "the file is UTF-16; save it as UTF-8";
	return json_tokener_error_desc(error);
}

static int parse_table(struct table_reader *r, const char *bytes, size_t length)
{
	json_tokener *tokener = json_tokener_new();
	int err = 0;

	if (!tokener)
		return -ENOMEM;
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json_object *root = json_tokener_parse_ex(tokener, bytes, (int)length + 1);

	const enum json_tokener_error error = json_tokener_get_error(tokener);
	const size_t end = MIN(json_tokener_get_parse_end(tokener), length);

	if (error != json_tokener_success)
		err = FAIL(r->diag, place_within((struct place){ r->place.file, 1, 1 }, bytes, end),
			   "%s", syntax_fault(bytes, end, error));
	else if (!json_object_is_type(root, json_type_array) &&
		 !json_object_is_type(root, json_type_object))
		err = FAIL(r->diag, r->place, "a table is a JSON list of objects, not %.40s",
			   json_object_to_json_string(root));
	/* A file that is an object only describes metric groups. */
	for (size_t i = 0; !err && json_object_is_type(root, json_type_array) &&
			   i < json_object_array_length(root);
	     i++)
		err = read_entry(r, json_object_array_get_idx(root, i));
	json_object_put(root);
	json_tokener_free(tokener);
	return err;
}

static int read_folder(struct table_reader *r, const char *folder)
{
	strings names = { 0 };
	int err = file_list(r->arena, folder, &names, r->diag);

	for (size_t i = 0; !err && i < names.n; i++) {
		struct arena scratch = { 0 };
		const char *bytes = "";
		size_t length = 0;

		if (!file_has_suffix(names.v[i], ".json"))
			continue;
		r->place.file = arena_printf(r->arena, "%s/%s", folder, names.v[i]);
		err = file_read(&scratch, r->place.file, &bytes, &length, r->diag);
		const size_t mark = strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

		if (!err)
			err = parse_table(r, bytes + mark, length - mark);
		arena_free(&scratch);
	}
	return err;
}

/* Returns 1 if this architecture's folder has a mapfile. */
static int read_architecture(struct table_reader *r, const char *folder)
{
	const char *mapfile = arena_printf(r->arena, "%s/mapfile.csv", folder), *text;
	strings lines = { 0 };

	if (access(mapfile, F_OK))
		return 0;
	TRY(file_read(r->arena, mapfile, &text, NULL, r->diag));
	TRY(strings_split(r->arena, &lines, text, "\n"));
	for (size_t i = 0; i < lines.n; i++) {
		struct catalog standard = { .event_names.ignore_case = true };
		struct table_reader first = *r, second = *r;
		strings columns = { 0 };

		TRY(strings_split(r->arena, &columns, lines.v[i], ","));
		if (columns.n < 3 || columns.v[0][0] == '#' ||
		    !cpuid_pattern_matches(columns.v[0], r->catalog->machine->hardware.cpuid))
			continue;
		const char *model = arena_printf(r->arena, "%s/%s", folder, columns.v[2]);

		if (!file_is_folder(model))
			break;
		first.catalog = second.standard = &standard;
		TRY(read_folder(&first, folder));
		TRY(read_folder(&second, model));
		break;
	}
	return 1;
}

static int compare_metrics(const void *a, const void *b)
{
	const struct metric *x = a, *y = b;
	const int by_pmu = strcmp(x->pmu ? x->pmu : "", y->pmu ? y->pmu : "");

	return by_pmu ? by_pmu : strcmp(x->name, y->name);
}

static int load(struct table_reader *r)
{
	static const char *const below[] = { "", "/x86", "/arm64", "/arch/x86", "/arch/arm64" };
	const char *folder = r->catalog->events_dir;
	int found = 0;

	for (size_t i = 0; i < COUNT_OF(below); i++) {
		const int here =
			read_architecture(r, arena_printf(r->arena, "%s%s", folder, below[i]));

		TRY(here);
		found += here;
	}
	if (!found && !file_is_folder(folder))
		return FAIL(r->diag, (struct place){ .file = folder },
			    "the events folder does not exist");
	if (!found) /* one model's own folder */
		TRY(read_folder(r, folder));
	if (!found && !r->catalog->events.n && !r->catalog->metrics.n)
		return FAIL(r->diag, (struct place){ .file = folder },
			    "no mapfile.csv or tables here; give perf's pmu-events folder");
	if (r->catalog->metrics.n)
		qsort(r->catalog->metrics.v, r->catalog->metrics.n, sizeof(struct metric),
		      compare_metrics);
	return 0;
}

int catalog_load(struct catalog *catalog, struct diag *diag)
{
	struct table_reader r = { .catalog = catalog, .arena = &catalog->arena, .diag = diag };

	if (catalog->loaded || !catalog->events_dir)
		return 0;
	catalog->event_names = (struct map){ .ignore_case = true };
	catalog->metric_index = NULL;
	catalog->events.n = catalog->metrics.n = 0;
	const int err = load(&r);

	catalog->loaded = arena_status(r.arena, err) == 0;
	return arena_status(r.arena, err);
}
