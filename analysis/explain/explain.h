/* Says which events count, for how long, why, and what to change. */
#ifndef PMUSIM_ANALYSIS_EXPLAIN_EXPLAIN_H
#define PMUSIM_ANALYSIS_EXPLAIN_EXPLAIN_H

#include "analysis/explain/timeline.h"

struct explained {
	const char *event;
	const char *selects; /* the event that a raw attr really is, or NULL */
	const char *scenario; /* the one that it belongs to, or NULL */
	struct cause cause;
	bool excused; /* a hybrid event whose twin counts on another kind of core */
};

struct fix {
	const char *description;
	strings args; /* for `pmusim stat`; none for a scenario's fix */
	const char *before; /* a command to run first, on the real machine; or NULL */
	double worst_share;
};

/* All of it lives in the arena that it was made in. */
struct explanation {
	VEC(struct explained) events;
	VEC(struct fix) fixes;
	VEC(struct timeline) timelines;
	strings notes;
};

int explain_stat(struct arena *arena, struct model *model, const struct request *request,
		 struct explanation *out, struct diag *diag);

/* Whether some event never counts. */
bool explanation_has_failure(const struct explanation *explanation);

/* Tries changes to the command line on the simulator, and appends those that work. */
int fixes_find(struct arena *arena, struct model *model, const struct rehearsal *original,
	       struct explanation *out);

/* A request as arguments again, without the options that only `explain` has. */
int request_arguments(struct arena *arena, const struct request *request, strings *out);

#endif
