/* Finds the attrs that an item stands for. */
#include "core/abi/generic.h"
#include "core/base/number.h"
#include "core/events/syntax.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const tool_names[] = { "", "duration_time", "user_time", "system_time" };

/* What an item selects on one PMU, before its terms are applied. */
struct pmu_choice {
	const struct pmu *pmu;
	const struct alias *alias;
	uint32_t type;
	struct encoding encoding;
	const struct term *named_by; /* the term that chose the event, if one did */
};

struct resolver {
	struct event_list *list;
	struct arena *arena;
	const struct machine *machine;
	const struct spelling *spelling;
	const struct item *item;
	struct diag *diag;
};

enum tool tool_lookup(const char *name)
{
	for (size_t i = TOOL_DURATION; i < COUNT_OF(tool_names); i++)
		if (strcasecmp(name, tool_names[i]) == 0)
			return (enum tool)i;
	return TOOL_NONE;
}

/* "r3c" or "r0x3c" */
static bool raw_lookup(const char *name, uint64_t *config)
{
	const char *digits = name + 1;

	if ((name[0] | 0x20) != 'r')
		return false;
	digits += strncasecmp(digits, "0x", 2) == 0 ? 2 : 0;
	if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")] ||
	    strlen(digits + strspn(digits, "0")) > 16)
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

static int apply_term(struct resolver *r, struct pmu_choice *choice, const struct term *term,
		      struct event *event)
{
	const bool frequency = strcasecmp(term->name, "freq") == 0;
	uint64_t number;

	if (term->value && strcasecmp(term->name, "name") == 0) {
		event->name = event->box_name = term->value;
	} else if (frequency || strcasecmp(term->name, "period") == 0) {
		if (!term->value || !parse_u64(term->value, &number))
			return FAIL(r->diag, term->place, "'%s' needs a number", term->name);
		event->attr.sample_period = number;
		event->attr.freq = frequency;
	} else if (strcasecmp(term->name, "metric-id") != 0) {
		if (!choice->pmu ||
		    (choice->type != choice->pmu->type && choice->type != PERF_TYPE_RAW))
			return FAIL(r->diag, term->place,
				    "a generic event takes no '%.100s'; write it as pmu/event=.../",
				    term->name);
		return pmu_encode_term(choice->pmu, term->name, term->value, &choice->encoding,
				       term->place, r->diag);
	}
	return 0;
}

/* perf names the PMU of a hybrid event always, and that of a box only when it does not merge. */
static void name_event(struct resolver *r, struct event *event, bool expanded)
{
	const char *text = r->item->text, *slash = strchr(text, '/');

	event->name = event->box_name = text;
	if (!event->pmu || !expanded)
		return;
	if (slash && pmu_matches(event->pmu, r->spelling->name))
		event->box_name = arena_printf(r->arena, "%s%s", event->pmu->name, slash);
	else if (pmu_is_core(event->pmu))
		event->box_name = arena_printf(r->arena, "%s/%s/", event->pmu->name,
					       slash ? r->spelling->name : text);
	else
		event->box_name = arena_printf(r->arena, "%s [%s]", text, event->pmu->name);
	if (pmu_is_core(event->pmu))
		event->name = event->box_name;
}

static int add_event(struct resolver *r, struct pmu_choice choice, bool expanded)
{
	struct event event = {
		.pmu = choice.pmu, .item = r->list->items.n - 1, .scale = 1, .unit = ""
	};
	const struct alias *alias = choice.alias;

	name_event(r, &event, expanded);
	if (alias) {
		TRY(pmu_encode(choice.pmu, alias->terms, &choice.encoding, r->spelling->place,
			       r->diag));
		if (alias->scale && !parse_real(alias->scale, &event.scale))
			event.scale = 1;
		event.unit = alias->unit ? alias->unit : "";
		event.per_package = alias->per_package;
		event.snapshot = alias->snapshot;
	}
	for (size_t i = 0; i < r->spelling->terms.n; i++)
		if (&r->spelling->terms.v[i] != choice.named_by)
			TRY(apply_term(r, &choice, &r->spelling->terms.v[i], &event));
	event.attr.size = sizeof(event.attr);
	event.attr.type = choice.type;
	event.attr.config = choice.encoding.config[0];
	event.attr.config1 = choice.encoding.config[1];
	event.attr.config2 = choice.encoding.config[2];
	if (attr_is_generic(&event.attr) && choice.pmu && machine_is_hybrid(r->machine))
		event.attr.config |= (uint64_t)choice.pmu->type << EXTENDED_TYPE_SHIFT;
	if (choice.type == PERF_TYPE_SOFTWARE && event.attr.config <= PERF_COUNT_SW_TASK_CLOCK) {
		event.scale = 1e-6;
		event.unit = "msec";
	}
	PUSH(r->arena, r->list->events, event);
	return 0;
}

static int add_generic(struct resolver *r, struct pmu_choice choice)
{
	const bool hybrid = machine_is_hybrid(r->machine);

	if (choice.type == PERF_TYPE_SOFTWARE)
		choice.pmu = machine_pmu_of_type(r->machine, PERF_TYPE_SOFTWARE);
	else
		choice.pmu = machine_core_pmu(r->machine, -1);
	if (!hybrid || choice.type == PERF_TYPE_SOFTWARE || choice.type == PERF_TYPE_RAW)
		return add_event(r, choice, hybrid && choice.type == PERF_TYPE_RAW);
	for (size_t i = 0; i < r->machine->hardware.pmus.n; i++) {
		choice.pmu = &r->machine->hardware.pmus.v[i];
		if (pmu_is_core(choice.pmu))
			TRY(add_event(r, choice, true));
	}
	return 0;
}

/* Finds the bare term that names an event of the PMU. Returns 0 if a bare term stays unknown. */
static int choose_by_terms(struct resolver *r, struct pmu_choice *choice)
{
	for (size_t i = 0; i < r->spelling->terms.n; i++) {
		const struct term *term = &r->spelling->terms.v[i];
		const bool by_value = term->value && strcasecmp(term->name, "event") == 0 &&
				      !strchr("0123456789", term->value[0]);
		const char *name = by_value ? term->value : term->name;
		uint32_t type;
		uint64_t config;

		if (!by_value && (term->value || pmu_format(choice->pmu, name)))
			continue;
		if (choice->named_by)
			return 1;
		choice->alias = catalog_find(r->list->catalog, choice->pmu, name);
		if (!choice->alias && generic_lookup(name, &type, &config) &&
		    (type == PERF_TYPE_SOFTWARE ? choice->pmu->type == type
						: pmu_is_core(choice->pmu))) {
			const struct table_entry *entry =
				pmu_table_entry(choice->pmu, type, config);

			/* With more terms it needs the real encoding, which a machine file knows.
			 */
			if (r->spelling->terms.n > 1 && type != PERF_TYPE_SOFTWARE && entry &&
			    !entry->err) {
				choice->encoding = entry->encoding;
			} else {
				choice->type = type;
				choice->encoding.config[0] = config;
			}
		} else if (!choice->alias && !raw_lookup(name, &choice->encoding.config[0])) {
			return 0;
		}
		choice->named_by = term;
	}
	return 1;
}

/* "pmu/terms/". Returns the number of PMUs that match the name. */
static int add_by_pmu(struct resolver *r)
{
	const size_t before = r->list->events.n;
	const struct pmu *lacking = NULL;
	int matched = 0;

	for (size_t i = 0; i < r->machine->hardware.pmus.n; i++) {
		const struct pmu *pmu = &r->machine->hardware.pmus.v[i];
		struct pmu_choice choice = { .pmu = pmu, .type = pmu->type };

		if (!pmu_matches(pmu, r->spelling->name))
			continue;
		matched++;
		if (!choose_by_terms(r, &choice)) {
			TRY(catalog_load(r->list->catalog, r->diag));
			choice = (struct pmu_choice){ .pmu = pmu, .type = pmu->type };
			if (!choose_by_terms(r, &choice)) {
				lacking = pmu;
				continue;
			}
		}
		TRY(add_event(r, choice, strcasecmp(pmu->name, r->spelling->name) != 0));
	}
	if (lacking && r->list->events.n == before) {
		/* Applying the terms gives the message, with the likely word. */
		const int err = add_event(
			r, (struct pmu_choice){ .pmu = lacking, .type = lacking->type }, false);

		return err == -EINVAL ? -ENOENT : err;
	}
	return matched;
}

/* A name that any PMU may know. Returns the number that do. */
static int add_by_name(struct resolver *r)
{
	int found = 0;

	for (size_t i = 0; i < r->machine->hardware.pmus.n; i++) {
		const struct pmu *pmu = &r->machine->hardware.pmus.v[i];
		const struct pmu_choice choice = {
			pmu, catalog_find(r->list->catalog, pmu, r->spelling->name),
			.type = pmu->type
		};

		if (choice.alias) {
			TRY(add_event(r, choice,
				      pmu_is_core(pmu) ? machine_is_hybrid(r->machine)
						       : pmu_needs_cpu(pmu)));
			found++;
		}
	}
	return found;
}

static int add_by_libpfm(struct resolver *r)
{
	struct pmu_choice choice = { .pmu = machine_core_pmu(r->machine, -1) };
	const char *model = r->spelling->name;

	if (!choice.pmu || r->spelling->slashed)
		return -ENOENT;
	choice.type = choice.pmu->type;
	TRY(pfm_encode(choice.pmu, r->item->bare, &choice.encoding, r->spelling->place, r->diag));
	if (strncmp(r->spelling->suffix, "::", 2) == 0 && choice.pmu->pfm_name &&
	    *choice.pmu->pfm_name && strcasecmp(model, choice.pmu->pfm_name) != 0)
		TRY(event_list_warn(r->list, arena_printf(r->arena,
							  "note: %s:: events are encoded for "
							  "another CPU; libpfm4 calls this one %s",
							  model, choice.pmu->pfm_name)));
	return add_event(r, choice, false);
}

static int fail_unknown(struct resolver *r)
{
	const struct spelling *spelling = r->spelling;
	const char *wanted = catalog_pmu_wanted(r->list->catalog, spelling->name);
	struct near_miss miss = { .typed = spelling->name };
	strings names = { 0 };

	if (wanted)
		return FAIL_AS(-ENODEV, r->diag, spelling->place,
			       "'%s' needs the PMU %s, which %s does not have", spelling->name,
			       wanted, r->machine->name);
	if (spelling->slashed) {
		for (size_t i = 0; i < r->machine->hardware.pmus.n; i++)
			near_miss_offer(&miss, r->machine->hardware.pmus.v[i].name);
		if (!miss.best && strcasecmp(spelling->name, "cpu") == 0 &&
		    machine_core_pmu(r->machine, -1))
			miss.best = machine_core_pmu(r->machine, -1)->name;
		diag_unknown(r->diag, spelling->place, "PMU", &miss);
		return -ENODEV;
	}
	TRY(generic_names(r->arena, &names));
	for (size_t i = 0; i < names.n; i++)
		near_miss_offer(&miss, names.v[i]);
	near_miss_offer(&miss, tool_names[TOOL_DURATION]);
	catalog_offer_events(r->list->catalog, &miss);
	if (miss.best && !miss.distance)
		diag_set(r->diag, spelling->place,
			 "'%.100s' after '%s' is not a list of modifiers; they are u, k, h, I, G, "
			 "H, p, P, S, D, W, e and b",
			 spelling->suffix + 1, miss.best);
	else if (miss.best)
		diag_unknown(r->diag, spelling->place, "event", &miss);
	else if (*spelling->suffix)
		diag_set(r->diag, spelling->place,
			 "unknown event '%.200s'; tracepoints and breakpoints are not supported",
			 r->item->bare);
	else
		diag_set(r->diag, spelling->place,
			 "unknown event '%.200s'; `pmusim list` shows the known ones%s",
			 spelling->name,
			 r->list->catalog->events_dir ? ""
						      : ", and --events-dir adds perf's tables");
	return -ENOENT;
}

static int add_known(struct resolver *r)
{
	const struct spelling *spelling = r->spelling;
	struct pmu_choice choice = { 0 };
	int found = spelling->slashed ? add_by_pmu(r) : 0;

	if (found)
		return found;
	if (tool_lookup(spelling->name)) {
		PUSH(r->arena, r->list->events,
		     (struct event){ .name = r->item->text,
				     .box_name = r->item->text,
				     .tool = tool_lookup(spelling->name),
				     .item = r->list->items.n - 1,
				     .scale = 1,
				     .unit = "ns" });
		return 1;
	}
	const bool generic =
		generic_lookup(spelling->name, &choice.type, &choice.encoding.config[0]);

	if (generic || raw_lookup(spelling->name, &choice.encoding.config[0])) {
		choice.type = generic ? choice.type : PERF_TYPE_RAW;
		TRY(add_generic(r, choice));
		return 1;
	}
	/* On a hybrid machine the tables may know the name for the other kind of core too. */
	if (!machine_is_hybrid(r->machine) && (found = add_by_name(r)))
		return found;
	TRY(catalog_load(r->list->catalog, r->diag));
	return add_by_name(r);
}

int event_resolve(struct event_list *list, const struct spelling *spelling, struct diag *diag)
{
	struct resolver r = { list,
			      list->arena,
			      list->catalog->machine,
			      spelling,
			      &list->items.v[list->items.n - 1],
			      diag };
	int err = *spelling->suffix ? 0 : add_known(&r);

	if (err)
		return MIN(err, 0);
	err = add_by_libpfm(&r);
	if (err != -ENOENT)
		return err;
	TRY(catalog_load(list->catalog, diag));
	return fail_unknown(&r);
}
