/* Notes why a group did not go on, at the moment when it does not. */
#ifndef PMUSIM_SIM_WHY_DIAGNOSE_H
#define PMUSIM_SIM_WHY_DIAGNOSE_H

#include "sim/kernel/sched.h"

/* Equal misses are kept once, since the copies of an event on many CPUs fail alike. */
struct miss_book {
	struct arena *arena;
	struct hashtable misses;
};

/* The scheduler's `on_failure`. */
void miss_book_note(void *book, const struct sched_failure *failure);
void miss_book_free(struct miss_book *book);

#endif
