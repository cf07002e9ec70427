/* The `attr` map of an open step: the fields of perf_event_attr by name. */
#include "core/base/number.h"
#include "harness/scenario/scenario.h"

#include <string.h>
#include <strings.h>

#define FIELD(name) \
	{ \
#name, offsetof(struct perf_event_attr, name), \
			sizeof(((struct perf_event_attr *)0)->name) \
	}

static const struct {
	const char *name;
	size_t offset, size;
} numbers[] = {
	FIELD(config),
	FIELD(config1),
	FIELD(config2),
	FIELD(size),
	FIELD(sample_period),
	FIELD(sample_freq),
	FIELD(sample_type),
	FIELD(read_format),
	FIELD(branch_sample_type),
	FIELD(wakeup_events),
	FIELD(wakeup_watermark),
	FIELD(bp_type),
	FIELD(bp_addr),
	FIELD(bp_len),
	FIELD(sample_regs_user),
	FIELD(sample_stack_user),
	FIELD(clockid),
	FIELD(sample_regs_intr),
	FIELD(aux_watermark),
	FIELD(sample_max_stack),
	FIELD(aux_sample_size),
	FIELD(sig_data),
};

/* clang-format off */
#define FLAGS(X) \
	X(disabled) X(inherit) X(pinned) X(exclusive) X(exclude_user) X(exclude_kernel) \
	X(exclude_hv) X(exclude_idle) X(mmap) X(comm) X(freq) X(inherit_stat) \
	X(enable_on_exec) X(task) X(watermark) X(mmap_data) X(sample_id_all) X(exclude_host) \
	X(exclude_guest) X(exclude_callchain_kernel) X(exclude_callchain_user) X(mmap2) \
	X(comm_exec) X(use_clockid) X(context_switch) X(write_backward) X(namespaces) \
	X(ksymbol) X(bpf_event) X(aux_output) X(cgroup) X(text_poke) X(build_id) \
	X(inherit_thread) X(remove_on_exec) X(sigtrap)
/* clang-format on */
#define FLAG_NAME(name) #name,
#define FLAG_INDEX(name) FLAG_##name,
#define FLAG_CASE(name) \
	case FLAG_##name: \
		attr->name = value; \
		break;

static const char *const flag_names[] = { FLAGS(FLAG_NAME) };
enum flag { FLAGS(FLAG_INDEX) };

static void set_flag(struct perf_event_attr *attr, enum flag flag, bool value)
{
	switch (flag) {
		FLAGS(FLAG_CASE)
	}
}

/* The bits of the three masks, lowest first. */
static const char *const read_formats[] = {
	"TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP", "LOST", NULL
};
static const char *const sample_types[] = {
	"IP",
	"TID",
	"TIME",
	"ADDR",
	"READ",
	"CALLCHAIN",
	"ID",
	"CPU",
	"PERIOD",
	"STREAM_ID",
	"RAW",
	"BRANCH_STACK",
	"REGS_USER",
	"STACK_USER",
	"WEIGHT",
	"DATA_SRC",
	"IDENTIFIER",
	"TRANSACTION",
	"REGS_INTR",
	"PHYS_ADDR",
	"AUX",
	"CGROUP",
	"DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE",
	"WEIGHT_STRUCT",
	NULL,
};
static const char *const branch_types[] = {
	"USER",	    "KERNEL",	 "HV",	      "ANY",	  "ANY_CALL",	"ANY_RETURN", "IND_CALL",
	"ABORT_TX", "IN_TX",	 "NO_TX",     "COND",	  "CALL_STACK", "IND_JUMP",   "CALL",
	"NO_FLAGS", "NO_CYCLES", "TYPE_SAVE", "HW_INDEX", "PRIV_SAVE",	"COUNTERS",   NULL,
};

/* A number, names joined by '|', or a list of either. */
static int read_mask(struct arena *arena, const struct node *node, const char *prefix,
		     const char *const *names, uint64_t *out, struct diag *diag)
{
	strings words = { 0 };

	if (node->kind != NODE_LIST)
		TRY(node_expect(node, NODE_SCALAR, diag));
	FOR_EACH_CHILD(child, node)
		TRY(read_mask(arena, child, prefix, names, out, diag));
	TRY(strings_split(arena, &words, node->text, "|,"));
	for (size_t i = 0; i < words.n; i++) {
		const char *word =
			words.v[i] +
			(strncasecmp(words.v[i], prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
		uint64_t bits;

		if (!parse_u64(word, &bits)) {
			const int bit = word_choose(word, names, "flag", node->place, diag);

			TRY(bit);
			bits = BIT(bit);
		}
		*out |= bits;
	}
	return 0;
}

static int read_number(struct arena *arena, const struct node *node, uint64_t *out,
		       struct diag *diag)
{
	if (strcasecmp(node->key, "read_format") == 0)
		return read_mask(arena, node, "PERF_FORMAT_", read_formats, out, diag);
	if (strcasecmp(node->key, "sample_type") == 0)
		return read_mask(arena, node, "PERF_SAMPLE_", sample_types, out, diag);
	if (strcasecmp(node->key, "branch_sample_type") == 0)
		return read_mask(arena, node, "PERF_SAMPLE_BRANCH_", branch_types, out, diag);
	return node_u64(node, out, diag);
}

static int set_number(struct arena *arena, const struct node *node, size_t field,
		      struct perf_event_attr *attr, struct diag *diag)
{
	const size_t size = numbers[field].size;
	uint64_t value = 0;

	TRY(read_number(arena, node, &value, diag));
	if (size < sizeof(value) && value >> (8 * size))
		return FAIL(diag, node->place, "'%s' has only %zu bits", node->key, 8 * size);
	const uint32_t half = (uint32_t)value;
	const uint16_t quarter = (uint16_t)value;
	const void *narrow = size == sizeof(half) ? (const void *)&half : (const void *)&quarter;

	memcpy((char *)attr + numbers[field].offset, size == sizeof(value) ? &value : narrow, size);
	return 0;
}

static int set_type(const struct node *node, const struct machine *machine,
		    struct perf_event_attr *attr, struct diag *diag)
{
	static const char *const types[] = { "hardware", "software", "tracepoint",
					     "hw_cache", "raw",	     "breakpoint" };
	struct near_miss miss = { 0 };
	uint64_t number;

	TRY(node_string(node, &miss.typed, diag));
	if (parse_u64(node->text, &number)) {
		attr->type = (uint32_t)number;
		return number > UINT32_MAX ? FAIL(diag, node->place, "'type' has only 32 bits") : 0;
	}
	for (attr->type = 0; attr->type < COUNT_OF(types); attr->type++)
		if (strcasecmp(node->text, types[attr->type]) == 0)
			return 0;
	if (!machine)
		return 0;
	const struct pmu *pmu = machine_pmu_named(machine, node->text);

	if (pmu) {
		attr->type = pmu->type;
		return 0;
	}
	for (size_t i = 0; i < COUNT_OF(types); i++)
		near_miss_offer(&miss, types[i]);
	for (size_t i = 0; i < machine->hardware.pmus.n; i++)
		near_miss_offer(&miss, machine->hardware.pmus.v[i].name);
	diag_unknown(diag, node->place, "type or PMU", &miss);
	return -ENODEV;
}

static int set_field(struct arena *arena, const struct node *node, const struct machine *machine,
		     struct perf_event_attr *attr, struct diag *diag)
{
	struct near_miss miss = { .typed = node->key };
	bool flag = false;
	int precise = 0;

	if (strcasecmp(node->key, "type") == 0)
		return set_type(node, machine, attr, diag);
	if (strcasecmp(node->key, "config") == 0)
		return set_number(arena, node, 0, attr, diag);
	for (size_t i = 0; i < COUNT_OF(flag_names); i++) {
		if (strcasecmp(node->key, flag_names[i]) == 0) {
			TRY(node_bool(node, &flag, diag));
			set_flag(attr, (enum flag)i, flag);
			return 0;
		}
	}
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (strcasecmp(node->key, numbers[i].name) == 0)
			return set_number(arena, node, i, attr, diag);
	if (strcasecmp(node->key, "precise_ip") == 0) {
		TRY(node_int(node, 0, 3, &precise, diag));
		attr->precise_ip = (unsigned int)precise & 3;
		return 0;
	}
	for (size_t i = 0; i < COUNT_OF(flag_names); i++)
		near_miss_offer(&miss, flag_names[i]);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		near_miss_offer(&miss, numbers[i].name);
	near_miss_offer(&miss, "type");
	near_miss_offer(&miss, "precise_ip");
	return FAIL_UNKNOWN(diag, node_key_place(node), "attr field", &miss);
}

int attr_apply(struct arena *arena, const struct node *map, const struct machine *machine,
	       struct perf_event_attr *attr, struct diag *diag)
{
	TRY(node_expect(map, NODE_MAP, diag));
	FOR_EACH_CHILD(child, map)
		TRY(set_field(arena, child, machine, attr, diag));
	return 0;
}
