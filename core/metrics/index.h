/* Finds metrics by their own names and their groups', without reading through them all. */
#ifndef PMUSIM_CORE_METRICS_INDEX_H
#define PMUSIM_CORE_METRICS_INDEX_H

#include "core/events/catalog.h"

typedef VEC(const struct metric *) metric_refs;

/* Where metrics come from, in the order in which a name is tried. */
enum metric_source { FROM_MACHINE_FILE, FROM_TABLES, FROM_BUILTIN, NR_METRIC_SOURCES };

/*
 * The metrics of a source that have this name or are in this group, in any letter case, in their
 * order. Every metric is in "all", and one with no group is in "No_group".
 */
int metric_index_find(struct catalog *catalog, enum metric_source source, const char *name,
		      const metric_refs **out);

#endif
