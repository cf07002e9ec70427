/* Finds a machine file and those it extends, and lays the settings over them. */
#include "core/machine/load.h"

#include "core/base/file.h"
#include "core/base/map.h"
#include "core/machine/build.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_EXTENDS = 16, MAX_SETTING_DEPTH = 8 };

static const char *const topology_keys[] = { "sockets", "dies",	       "nodes", "cores",
					     "threads", "small_cores", NULL };

/* By the text, since loading them all would slow every start on a real machine. */
const char *machine_builtin_for(const char *cpuid)
{
	for (const struct builtin_machine *m = builtin_machines; m->name; m++) {
		const char *line = strstr(m->text, "\ncpuid: ");
		char own[64];

		if (line && sscanf(line, "\ncpuid:%*[ \"]%63[^\"\n]", own) == 1 &&
		    cpuids_agree(own, cpuid))
			return m->name;
	}
	return NULL;
}

static int append(struct arena *arena, struct node ***tail, const struct node *child)
{
	struct node *copy;

	ALLOC(arena, copy, 1);
	*copy = *child;
	copy->next = NULL;
	**tail = copy;
	*tail = &copy->next;
	return 0;
}

/* What a file or a setting says of a PMU holds with SMT on or off, whatever its base says. */
static int drop_overridden(struct arena *arena, struct node *variant, const struct node *over)
{
	const struct node *first = variant->first;
	struct node **tail = &variant->first;

	*tail = NULL;
	for (const struct node *child = first; child; child = child->next) {
		const struct node *given = node_get(over, child->key);

		if (!given || given->kind == NODE_MAP)
			TRY(append(arena, &tail, child));
	}
	return 0;
}

int node_merge(struct arena *arena, const struct node *base, const struct node *over,
	       struct node **out)
{
	struct map index = { .ignore_case = true };
	VEC(const struct node *) pending = { 0 };
	struct node *merged, *both;

	ALLOC(arena, merged, 1);
	*merged = *over;
	*out = merged;
	if (!base || base->kind != NODE_MAP || over->kind != NODE_MAP)
		return 0;
	struct node **tail = &merged->first;

	*tail = NULL;
	merged->key = base->key;
	FOR_EACH_CHILD(child, over) {
		TRY(map_put(arena, &index, child->key, pending.n));
		PUSH(arena, pending, child);
	}
	FOR_EACH_CHILD(child, base) {
		struct node kept = *child;
		size_t i;

		if (strcasecmp(child->key, "without_smt") == 0 && child->kind == NODE_MAP)
			TRY(drop_overridden(arena, &kept, over));
		if (map_get(&index, child->key, &i) && i < pending.n && pending.v[i]) {
			TRY(node_merge(arena, &kept, pending.v[i], &both));
			kept = *both;
			pending.v[i] = NULL;
		}
		if (kept.kind != NODE_NULL)
			TRY(append(arena, &tail, &kept));
	}
	for (size_t i = 0; i < pending.n; i++)
		if (pending.v[i])
			TRY(append(arena, &tail, pending.v[i]));
	return 0;
}

/* A topology given by numbers replaces one given as a list of CPUs. */
static int lay_over(struct arena *arena, struct node **root, const struct node *over)
{
	bool by_numbers = false;

	for (size_t i = 0; topology_keys[i]; i++)
		by_numbers |= node_get(over, topology_keys[i]) != NULL;
	if (by_numbers && node_get(*root, "cpus")) {
		struct node none = { .key = "cpus", .text = "" }, removal = **root;

		removal.first = &none;
		TRY(node_merge(arena, *root, &removal, root));
	}
	return node_merge(arena, *root, over, root);
}

static int read_documents(struct arena *arena, const struct machine_source *source,
			  struct node **documents, struct diag *diag)
{
	struct near_miss miss = { .typed = source->name };

	if (source->tree) {
		ALLOC(arena, *documents, 1);
		struct node **tail = &(*documents)->first;

		return append(arena, &tail, source->tree);
	}
	if (source->text)
		return node_parse(arena, arena_strdup(arena, source->name), source->text,
				  strlen(source->text), documents, diag);
	for (const struct builtin_machine *m = builtin_machines; m->name; m++)
		if (strcasecmp(m->name, source->name) == 0)
			return node_parse(arena, arena_printf(arena, BUILTIN_PREFIX "%s", m->name),
					  m->text, strlen(m->text), documents, diag);
	const char *path = file_beside(arena, source->place.file, source->name);

	if (access(path, F_OK) == 0)
		return node_parse_file(arena, path, documents, diag);
	if (strpbrk(source->name, "/."))
		return FAIL(diag, source->place, "cannot read the machine file %s: %s", path,
			    strerror(errno));
	for (const struct builtin_machine *m = builtin_machines; m->name; m++)
		near_miss_offer(&miss, m->name);
	if (!miss.best)
		return FAIL(diag, source->place,
			    "unknown machine '%.200s'; `pmusim machines` lists the built-in ones",
			    source->name);
	return FAIL_UNKNOWN(diag, source->place, "machine", &miss);
}

static int load_tree(struct arena *arena, const struct machine_source *source, int depth,
		     struct node **root, struct diag *diag)
{
	struct node *documents;

	if (depth > MAX_EXTENDS)
		return FAIL(
			diag, source->place,
			"'%s' extends itself, or the chain is longer than the limit of %d files",
			source->name, MAX_EXTENDS);
	TRY(read_documents(arena, source, &documents, diag));
	struct node *own = documents->first;

	if (!own || own->next)
		return FAIL(diag, own ? own->next->place : documents->place,
			    "a machine file holds exactly one document, and this one %s",
			    own ? "has more" : "is empty");
	TRY(node_expect(own, NODE_MAP, diag));
	TRY(node_check_version(own, diag));
	TRY(node_keys(own, machine_keys, diag));
	const struct node *extends = node_get(own, "extends");

	*root = own;
	if (!extends)
		return 0;
	struct machine_source base = { .place = extends->place };

	TRY(node_string(extends, &base.name, diag));
	TRY(load_tree(arena, &base, depth + 1, root, diag));
	if (!node_get(own, "name") && node_get(*root, "name"))
		node_get(*root, "name")->text = arena_strdup(arena, source->name);
	return lay_over(arena, root, own);
}

/* The entry under `pmus` that a setting's first word means; a box stands for its whole family. */
static const char *pmu_entry(const struct node *root, const char *word)
{
	const struct node *pmus = node_get(root, "pmus");

	if (!pmus || pmus->kind != NODE_MAP)
		return NULL;
	FOR_EACH_CHILD(entry, pmus) {
		const struct pmu family = { .name = entry->key }, box = { .name = word };

		if (pmu_matches(&family, word) || pmu_matches(&box, entry->key))
			return node_get(pmus, word) ? word : entry->key;
	}
	return NULL;
}

static int setting_path(struct arena *arena, const struct node *root, const struct node *setting,
			strings *path, struct diag *diag)
{
	const struct place place = node_key_place(setting);
	strings words = { 0 };

	TRY(strings_split(arena, &words, setting->key, "."));
	if (!words.n || !words.v[0] || words.n > MAX_SETTING_DEPTH)
		return FAIL(diag, place, "'%.200s' is not a setting", setting->key);
	const char *entry = words.n > 1 ? pmu_entry(root, words.v[0]) : NULL;

	if (entry && word_choose(words.v[0], machine_keys, "setting", place, diag) < 0) {
		TRY(word_choose(words.v[1], pmu_keys, "PMU setting", place, diag));
		PUSH(arena, *path, "pmus");
		words.v[0] = entry;
	} else if (words.n > 1 &&
		   word_choose(words.v[0], machine_keys, "setting", place, diag) < 0) {
		struct near_miss miss = { .typed = words.v[0] };
		const struct node *pmus = node_get(root, "pmus");

		FOR_EACH_CHILD(pmu, pmus)
			near_miss_offer(&miss, pmu->key ? pmu->key : "");
		near_miss_offer(&miss, "bperf");
		return FAIL_UNKNOWN(diag, place, "PMU", &miss);
	} else {
		TRY(word_choose(words.v[0], machine_keys, "setting", place, diag));
	}
	if (strcasecmp(words.v[0], "extends") == 0 || strcasecmp(words.v[0], "version") == 0)
		return FAIL(diag, place, "'%s' belongs in a machine file; it is not a setting",
			    words.v[0]);
	for (size_t i = 0; i < words.n; i++)
		PUSH(arena, *path, words.v[i]);
	return 0;
}

static int apply_setting(struct arena *arena, struct node **root, const struct node *setting,
			 struct diag *diag)
{
	strings path = { 0 };
	struct node *chain;

	TRY(setting_path(arena, *root, setting, &path, diag));
	ALLOC(arena, chain, path.n + 1);
	for (size_t i = 0; i <= path.n; i++) {
		chain[i] = *setting;
		chain[i].next = NULL;
		chain[i].key = i ? path.v[i - 1] : NULL;
		if (i < path.n) {
			chain[i].kind = NODE_MAP;
			chain[i].first = &chain[i + 1];
		}
	}
	return lay_over(arena, root, chain);
}

static int load(struct machine *machine, const struct machine_source *source, struct diag *diag)
{
	struct node *root;

	TRY(load_tree(&machine->arena, source, 0, &root, diag));
	TRY(node_expect(source->settings, NODE_MAP, diag));
	FOR_EACH_CHILD(setting, source->settings)
		TRY(apply_setting(&machine->arena, &root, setting, diag));
	machine->name = arena_strdup(&machine->arena, source->name);
	return machine_build(machine, root, diag);
}

int machine_load(struct machine **out, const struct machine_source *source, struct diag *diag)
{
	struct machine *machine = calloc(1, sizeof(*machine));

	if (!machine)
		return -ENOMEM;
	int err = load(machine, source, diag);

	err = arena_status(&machine->arena, err);
	if (err) {
		machine_free(machine);
		return err;
	}
	diag->text[0] = '\0';
	*out = machine;
	return 0;
}

int machine_put_setting(struct arena *arena, struct node **settings, const char *key,
			const struct node *value)
{
	struct node setting = *value;

	if (!*settings) {
		ALLOC(arena, *settings, 1);
		**settings = (struct node){ .kind = NODE_MAP, .text = "" };
	}
	struct node **tail = &(*settings)->first;

	while (*tail)
		tail = &(*tail)->next;
	setting.key = key;
	return append(arena, &tail, &setting);
}

int machine_add_setting(struct arena *arena, struct node **settings, const char *assignment,
			struct diag *diag)
{
	const struct place place = { "--set", 1, 1 };
	const char *equals = strchr(assignment, '=');
	strings value = { 0 };

	if (equals)
		TRY(strings_split(arena, &value, equals + 1, ""));
	if (!value.n)
		return FAIL(diag, place, "expected KEY=VALUE, not '%.200s'", assignment);
	const struct node node = {
		.kind = strcasecmp(value.v[0], "null") == 0 ? NODE_NULL : NODE_SCALAR,
		.place = place_within(place, assignment, (size_t)(equals + 1 - assignment)),
		.key_line = 1,
		.key_column = 1,
		.text = value.v[0],
	};

	return machine_put_setting(arena, settings,
				   arena_strndup(arena, assignment, (size_t)(equals - assignment)),
				   &node);
}
