/* Reads a PMU's counters, constraints, shared registers and event tables. */
#include "core/abi/generic.h"
#include "core/base/number.h"
#include "core/machine/build.h"

#include <string.h>
#include <strings.h>

enum { MAX_RULES = 4096, MAX_EVENT_CODE = 0xffff };

static int read_events(struct arena *arena, const struct node *node, struct constraint *rule,
		       struct diag *diag)
{
	uint64_t first = 0, last = MAX_EVENT_CODE;
	strings ends = { 0 };

	if (node) {
		TRY(strings_split(arena, &ends, node->text, ".-"));
		if (!ends.n || ends.n > 2 || !parse_u64(ends.v[0], &first) ||
		    !parse_u64(ends.v[ends.n - 1], &last) || first > last ||
		    last > MAX_EVENT_CODE ||
		    (ends.n == 2 && !strstr(node->text, "..") && !strchr(node->text, '-')))
			return FAIL_MISMATCH(node, "an event code or a range, such as 0xd0..0xd3",
					     diag);
	}
	rule->first_event = (int)first;
	rule->last_event = (int)last;
	return 0;
}

static int read_counters(const struct node *node, uint64_t *mask, struct diag *diag)
{
	struct cpuset listed;

	if (node && node->kind == NODE_LIST) {
		FOR_EACH_CHILD(child, node) {
			int counter = 0;

			TRY(node_int(child, 0, MAX_GENERAL_COUNTERS - 1, &counter, diag));
			*mask |= BIT(counter);
		}
	} else if (node && strcasecmp(node->text, "any") == 0) {
		*mask = GENERAL_COUNTERS;
	} else if (node && strncasecmp(node->text, "0x", 2) == 0) {
		if (!parse_u64(node->text, mask) || *mask > GENERAL_COUNTERS)
			return FAIL_MISMATCH(node, "a mask of 32 bits at most", diag);
	} else if (node) {
		if (!cpuset_parse(node->text, &listed) ||
		    cpuset_next(&listed, MAX_GENERAL_COUNTERS - 1) >= 0)
			return FAIL_MISMATCH(
				node,
				"'any', a list such as \"0-3\" or [0, 3], or a mask such as 0x09",
				diag);
		*mask = listed.words[0];
	}
	return 0;
}

static int build_constraint(struct arena *arena, struct pmu *pmu, const struct node *node,
			    struct diag *diag)
{
	struct constraint rule = { .umask = -1 };
	int fixed = -1;

	TRY(node_keys(node,
		      WORDS("event", "umask", "exact", "precise", "counters", "fixed", "pair",
			    "overlap", "corrupts_sibling"),
		      diag));
	TRY(read_events(arena, node_get(node, "event"), &rule, diag));
	TRY(node_int(node_get(node, "umask"), 0, 0xff, &rule.umask, diag));
	TRY(node_bool(node_get(node, "exact"), &rule.exact, diag));
	TRY(node_int(node_get(node, "precise"), 0, 3, &rule.precise, diag));
	TRY(read_counters(node_get(node, "counters"), &rule.counters, diag));
	TRY(node_int(node_get(node, "fixed"), 0, MAX_FIXED_COUNTERS - 1, &fixed, diag));
	TRY(node_bool(node_get(node, "pair"), &rule.pair, diag));
	TRY(node_bool(node_get(node, "overlap"), &rule.overlap, diag));
	TRY(node_bool(node_get(node, "corrupts_sibling"), &rule.corrupts_sibling, diag));
	if (fixed < 0 && !node_get(node, "counters"))
		return FAIL(diag, node->place, "a constraint needs 'counters', 'fixed' or both");
	if (fixed >= 0)
		rule.counters |= BIT(FIRST_FIXED_COUNTER + fixed);
	PUSH(arena, pmu->constraints, rule);
	return 0;
}

static int register_index(const struct pmu *pmu, const char *name)
{
	int unused = 0;

	for (size_t i = 0; i < pmu->registers.n; i++) {
		if (strcasecmp(pmu->registers.v[i].name, name) == 0)
			return pmu->registers.v[i].index;
		unused = MAX(unused, pmu->registers.v[i].index + 1);
	}
	return -1 - unused;
}

static int build_registers(struct arena *arena, struct pmu *pmu, const struct node *list,
			   struct diag *diag)
{
	FOR_EACH_CHILD(node, list) {
		struct register_use use = { .valid_bits = UINT64_MAX };

		TRY(node_keys(node, WORDS("config", "register", "valid", "or"), diag));
		TRY(node_string(node_get(node, "register"), &use.name, diag));
		if (!use.name || !node_get(node, "config"))
			return FAIL(diag, node->place,
				    "a shared register needs 'config' and 'register'");
		TRY(node_u64(node_get(node, "config"), &use.code, diag));
		TRY(node_u64(node_get(node, "valid"), &use.valid_bits, diag));
		const int index = register_index(pmu, use.name);

		use.index = use.alternate = index < 0 ? -1 - index : index;
		if (use.index >= MAX_SHARED_REGISTERS)
			return FAIL(diag, node->place, "more than the limit of %d shared registers",
				    MAX_SHARED_REGISTERS);
		PUSH(arena, pmu->registers, use);
	}
	size_t i = 0;

	FOR_EACH_CHILD(node, list) {
		const struct node *other = node_get(node, "or");

		if (other && (pmu->registers.v[i].alternate = register_index(pmu, other->text)) < 0)
			return FAIL_MISMATCH(other, "another register of this list", diag);
		i++;
	}
	return 0;
}

/* A value is a raw config, terms, or the error that opening the event gives. */
static int build_table_entry(struct arena *arena, struct pmu *pmu, const struct node *node,
			     struct diag *diag)
{
	uint32_t type;
	uint64_t config;

	if (!generic_lookup(node->key, &type, &config) || type == PERF_TYPE_SOFTWARE) {
		struct near_miss miss = { .typed = node->key };
		strings names = { 0 };

		TRY(generic_names(arena, &names));
		for (size_t i = 0; i < names.n; i++)
			near_miss_offer(&miss, names.v[i]);
		return FAIL_UNKNOWN(diag, node_key_place(node), "generic event", &miss);
	}
	struct table_entry *entry = type == PERF_TYPE_HARDWARE
					    ? &pmu->generic[config]
					    : &pmu->cache[cache_event_index(config)];

	TRY(node_expect(node, NODE_SCALAR, diag));
	*entry = (struct table_entry){ 0 };
	if (strcasecmp(node->text, "EINVAL") == 0)
		entry->err = -EINVAL;
	else if (strcasecmp(node->text, "ENOENT") == 0)
		entry->err = -ENOENT;
	else if (!parse_u64(node->text, &entry->encoding.config[0]))
		return pmu_encode(pmu, node->text, &entry->encoding, node->place, diag);
	return 0;
}

static int build_tables(struct arena *arena, struct pmu *pmu, const struct node *node,
			struct diag *diag)
{
	const struct node *generic = node_get(node, "generic"),
			  *rates = node_get(node, "per_cycle");
	uint32_t type;
	uint64_t config;

	for (size_t i = 0; i < NR_GENERIC_EVENTS; i++)
		pmu->generic[i].err = -ENOENT;
	for (size_t i = 0; i < NR_CACHE_EVENTS; i++)
		pmu->cache[i].err = -ENOENT;
	/* x86 publishes its generic table as aliases, so a file need not repeat it. */
	for (size_t i = 0; pmu->driver == DRIVER_X86 && i < pmu->aliases.n; i++)
		if (generic_lookup(pmu->aliases.v[i].name, &type, &config) &&
		    type == PERF_TYPE_HARDWARE)
			pmu->generic[config].err =
				pmu_encode(pmu, pmu->aliases.v[i].terms,
					   &pmu->generic[config].encoding, NOWHERE, diag);
	TRY(node_expect(generic, NODE_MAP, diag));
	FOR_EACH_CHILD(entry, generic)
		TRY(build_table_entry(arena, pmu, entry, diag));
	TRY(node_expect(rates, NODE_MAP, diag));
	FOR_EACH_CHILD(entry, rates) {
		struct rate_hint hint;

		if (!parse_u64(entry->key, &hint.config))
			return FAIL(diag, node_key_place(entry),
				    "expected a raw config, such as 0x400, not '%.200s'",
				    entry->key);
		TRY(node_real(entry, &hint.per_cycle, diag));
		if (hint.per_cycle < 0 || hint.per_cycle > 1000)
			return FAIL_MISMATCH(entry, "from 0 to 1000", diag);
		PUSH(arena, pmu->rates, hint);
	}
	return 0;
}

static int check_rules(const struct node *list, struct diag *diag)
{
	TRY(node_expect(list, NODE_LIST, diag));
	return node_count(list) > MAX_RULES
		       ? FAIL(diag, list->place, "more than the limit of %d entries", MAX_RULES)
		       : 0;
}

int pmu_build_rules(struct arena *arena, struct pmu *pmu, const struct node *node,
		    struct diag *diag)
{
	const struct node *constraints = node_get(node, "constraints");
	const struct node *registers = node_get(node, "shared_registers");
	const bool has_counters = pmu_has_counters(pmu);

	pmu->validates_groups = true;
	pmu->checkpoint_counter = -1;
	pmu->config_mask = UINT64_MAX;
	if (has_counters != (node_get(node, "counters") != NULL))
		return FAIL(diag, node->place, "the PMU '%s' (driver %s) %s 'counters'", pmu->name,
			    driver_names[pmu->driver], has_counters ? "needs" : "takes no");
	TRY(node_int(node_get(node, "counters"), 0, MAX_GENERAL_COUNTERS, &pmu->counters, diag));
	TRY(node_int(node_get(node, "fixed_counters"), 0, MAX_FIXED_COUNTERS, &pmu->fixed_counters,
		     diag));
	TRY(node_int(node_get(node, "topdown_metrics"), 0, MAX_TOPDOWN_COUNTERS,
		     &pmu->topdown_metrics, diag));
	TRY(node_bool(node_get(node, "one_fixed_counter"), &pmu->one_fixed_counter, diag));
	TRY(node_bool(node_get(node, "validates_groups"), &pmu->validates_groups, diag));
	TRY(node_bool(node_get(node, "shares_branch_filter"), &pmu->shares_branch_filter, diag));
	TRY(node_int(node_get(node, "checkpoint_counter"), 0, MAX_GENERAL_COUNTERS - 1,
		     &pmu->checkpoint_counter, diag));
	TRY(node_u64(node_get(node, "config_mask"), &pmu->config_mask, diag));
	TRY(check_rules(constraints, diag));
	FOR_EACH_CHILD(constraint, constraints)
		TRY(build_constraint(arena, pmu, constraint, diag));
	TRY(check_rules(registers, diag));
	TRY(build_registers(arena, pmu, registers, diag));
	return build_tables(arena, pmu, node, diag);
}
