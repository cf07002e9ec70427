/* One PMU: what sysfs shows of it, its counters, and the rules by which events take them. */
#ifndef PMUSIM_CORE_MACHINE_PMU_H
#define PMUSIM_CORE_MACHINE_PMU_H

#include "core/abi/abi.h"
#include "core/base/cpuset.h"
#include "core/base/diag.h"

/* Counters are numbered as on x86: general ones from 0, fixed from 32, topdown from 48. */
enum {
	MAX_GENERAL_COUNTERS = 32,
	FIRST_FIXED_COUNTER = 32,
	MAX_FIXED_COUNTERS = 16,
	FIRST_TOPDOWN_COUNTER = 48,
	MAX_TOPDOWN_COUNTERS = 16,
	MAX_COUNTERS = 64,
	MAX_SHARED_REGISTERS = 8,
};
#define GENERAL_COUNTERS (BIT(MAX_GENERAL_COUNTERS) - 1)

/* x86 encodings of the slots counter and of the first topdown metric that is read from it. */
enum { TOPDOWN_SLOTS = 0x0400, TOPDOWN_FIRST_METRIC = 0x8000 };

/* How a PMU's driver validates and places events. */
enum driver {
	DRIVER_SOFTWARE,
	DRIVER_MSR,
	DRIVER_X86,
	DRIVER_ARM,
	DRIVER_UNCORE,
	DRIVER_UNCORE_AMD,
	DRIVER_ENERGY,
	DRIVER_RESIDENCY,
	DRIVER_NONE, /* listed, but not modelled */
};
extern const char *const driver_names[];

/* The part of the machine that one set of a PMU's counters serves. */
enum scope { SCOPE_CPU, SCOPE_CORE, SCOPE_DIE, SCOPE_SOCKET, SCOPE_SYSTEM };
extern const char *const scope_names[];

struct encoding {
	uint64_t config[3];
};

/* A sysfs format file: which bits of which config word a term sets. */
struct format {
	const char *name, *text;
	int word;
	uint64_t bits;
};

/* An event's name and terms: a sysfs alias, or an entry of a catalog. */
struct alias {
	const char *name, *terms;
	const char *scale, *unit, *description; /* each may be NULL */
	bool per_package, snapshot;
};
typedef VEC(struct alias) aliases;

struct capability {
	const char *name, *value;
};

struct constraint {
	int first_event, last_event;
	int umask; /* or -1 for any */
	bool exact; /* only with no other config bits */
	int precise; /* only from this precise_ip up */
	uint64_t counters;
	bool pair, overlap, corrupts_sibling;
};

/* An event whose config1 goes into a register that it must share. */
struct register_use {
	uint64_t code; /* event and umask */
	uint64_t valid_bits;
	int index, alternate; /* the alternate is the register itself if there is none */
	const char *name;
};

struct table_entry {
	int err; /* what opening the event gives; 0 if it exists */
	struct encoding encoding;
};

/* The default workload's rate for one encoding. */
struct rate_hint {
	uint64_t config;
	double per_cycle;
};

struct pmu {
	const char *name;
	const char *family; /* its entry in the machine file, which all its boxes share */
	uint32_t type;
	enum driver driver;
	enum scope scope;
	struct cpuset cpus; /* where events open: sysfs `cpumask` or `cpus`, else every CPU */
	bool lists_cpus; /* a core PMU that has a `cpus` file */
	uint64_t mux_interval_ns;
	VEC(struct format) formats;
	VEC(struct capability) capabilities;
	VEC(struct capability) files; /* others in its sysfs folder, which change nothing */
	aliases aliases, catalog;

	int counters, fixed_counters, topdown_metrics;
	bool validates_groups;
	bool one_fixed_counter; /* of all its boxes, only the first has it */
	bool shares_branch_filter;
	int checkpoint_counter; /* the only one for in_tx_cp events, or -1 */
	uint64_t config_mask; /* the config bits that constraints see */
	VEC(struct constraint) constraints;
	VEC(struct register_use) registers;
	struct table_entry generic[NR_GENERIC_EVENTS], cache[NR_CACHE_EVENTS];
	VEC(struct rate_hint) rates;
	const char *pfm_name; /* libpfm4's name for it, or NULL */
};

static inline bool pmu_is_core(const struct pmu *pmu)
{
	return pmu->driver == DRIVER_X86 || pmu->driver == DRIVER_ARM;
}

static inline bool pmu_is_software(const struct pmu *pmu)
{
	return pmu->driver == DRIVER_SOFTWARE || pmu->driver == DRIVER_MSR;
}

static inline bool pmu_has_counters(const struct pmu *pmu)
{
	return pmu->driver >= DRIVER_X86 && pmu->driver <= DRIVER_UNCORE_AMD;
}

static inline bool pmu_needs_cpu(const struct pmu *pmu)
{
	return pmu->scope != SCOPE_CPU;
}

/* Whether `name` is the PMU's, with or without "uncore_" and a box number; `*` and `?` work. */
bool pmu_matches(const struct pmu *pmu, const char *name);
const struct format *pmu_format(const struct pmu *pmu, const char *name);
const struct alias *alias_find(const aliases *list, const char *name);

/* A numeric capability, or 0. */
int pmu_capability(const struct pmu *pmu, const char *name);

/* The generic or cache table's entry for an attr; NULL if its config is out of range. */
const struct table_entry *pmu_table_entry(const struct pmu *pmu, uint32_t type, uint64_t config);

bool format_parse(const char *text, struct format *format);
uint64_t format_get(const struct format *format, const struct encoding *encoding);

/* False if the value has more bits than the format. */
bool format_set(const struct format *format, uint64_t value, struct encoding *encoding);

/* Applies plain terms, as in an alias: "event=0x3c,umask=1,edge". */
int pmu_encode(const struct pmu *pmu, const char *terms, struct encoding *encoding,
	       struct place place, struct diag *diag);

/* One term; `value` is NULL for a bare flag. */
int pmu_encode_term(const struct pmu *pmu, const char *name, const char *value,
		    struct encoding *encoding, struct place place, struct diag *diag);

/* "general 3", "fixed 1" or "topdown 0". */
const char *counter_name(struct arena *arena, int counter);

#endif
