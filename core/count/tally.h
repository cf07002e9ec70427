/* Scales a session's readings and adds them up by CPU, core, die, socket, node or thread. */
#ifndef PMUSIM_CORE_COUNT_TALLY_H
#define PMUSIM_CORE_COUNT_TALLY_H

#include "core/count/request.h"
#include "core/count/session.h"

enum status { STATUS_COUNTED, STATUS_SCALED, STATUS_NOT_COUNTED, STATUS_NOT_SUPPORTED };
extern const char *const status_names[];

/* One event in one unit of aggregation. Merged boxes are in the cell of the first. */
struct cell {
	enum status status;
	uint64_t value, raw, enabled_ns, running_ns;
	uint64_t truth; /* if a witness knows it */
	int contributors; /* 0 if the event has no place in this unit */
	int boxes;
	double noise; /* with -r: the standard error of the mean, as a share of it */
};

struct times {
	uint64_t elapsed_ns, user_ns, system_ns;
};

struct tally {
	enum aggregation aggregation;
	strings units; /* their labels, in order */
	size_t *unit_of; /* for each target */
	struct cell *cells;
	struct reading *previous; /* for each site, and */
	uint64_t *previous_truth; /* what the last update saw */
	struct cell_sums *sums; /* over repeated runs */
	size_t runs;
};

static inline struct cell *tally_cell(const struct tally *tally, size_t event, size_t unit)
{
	return &tally->cells[event * tally->units.n + unit];
}

int tally_init(struct tally *tally, const struct session *session, enum aggregation aggregation,
	       int cache_level);

/* Fills the cells with what was counted since the last update. */
void tally_update(struct tally *tally, const struct session *session, const struct times *times,
		  bool scale);

/* Takes the cells as one more run, and replaces them with the mean of all so far. */
int tally_add_run(struct tally *tally, const struct session *session);

#endif
