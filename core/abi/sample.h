/* Decodes sample records, from either backend, up to and including the branch stack. */
#ifndef PMUSIM_CORE_ABI_SAMPLE_H
#define PMUSIM_CORE_ABI_SAMPLE_H

#include "core/abi/readout.h"

enum { BRANCH_ENTRY_WORDS = 3 }; /* from, to, flags */

/* What a record's bytes do not say about themselves. */
struct sample_layout {
	uint64_t sample_type, read_format, branch_type;
	/* The members that log branch counters, as positions in the group: field j is logged[j]'s.
	 */
	size_t logged[64];
	size_t nr_logged;
	unsigned int width; /* bits a field */
};

/* It points into the record. */
struct sample {
	uint64_t identifier, ip, time, address, id, stream_id, period;
	uint32_t pid, tid, cpu;
	struct readout readout;
	size_t nr_branches;
	uint64_t hw_index;
	const uint64_t *branches;
	const uint64_t *counters; /* one word a branch, or NULL */
};

/* The layout of group[sampled]'s records. The counter words depend on the whole group. */
int sample_layout_init(struct sample_layout *layout, const struct perf_event_attr *const *group,
		       size_t members, size_t sampled, unsigned int width);

/*
 * Reads the record at the start of `words` and returns its size in bytes, or -EBADMSG if it is
 * cut off or inconsistent. `*is_sample` is false for other kinds of record.
 */
int sample_decode(const struct sample_layout *layout, const uint64_t *words, size_t bytes,
		  struct sample *out, bool *is_sample);

/* Occurrences of logged event `field` before a branch. The highest value means "or more". */
uint64_t sample_branch_count(const struct sample_layout *layout, const struct sample *sample,
			     size_t branch, size_t field, bool *saturated);

#endif
