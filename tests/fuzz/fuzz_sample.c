/*
 * Sample records. The input's first four words are sample_type, read_format, branch_sample_type,
 * and the group's size and the width of a branch counter, a byte each. Records follow.
 */
#include "core/abi/sample.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_MEMBERS = 80 };

static bool within(const uint64_t *part, size_t words, const uint64_t *record, int bytes)
{
	return !words ||
	       (part > record && part + words <= record + (size_t)bytes / sizeof(*record));
}

static void check(const struct sample_layout *layout, const struct sample *sample,
		  const uint64_t *record, int bytes)
{
	const struct readout *readout = &sample->readout;
	bool saturated;

	REQUIRE(within(sample->branches, sample->nr_branches * BRANCH_ENTRY_WORDS, record, bytes));
	REQUIRE(within(sample->counters, layout->nr_logged ? sample->nr_branches : 0, record,
		       bytes));
	REQUIRE(within(readout->values, readout->count * readout->stride, record, bytes));
	for (size_t branch = 0; branch < sample->nr_branches; branch++)
		for (size_t field = 0; field < layout->nr_logged; field++)
			REQUIRE(sample_branch_count(layout, sample, branch, field, &saturated) <
				BIT(layout->width));
}

static void decode_all(const struct sample_layout *layout, const uint64_t *words, size_t left)
{
	struct sample sample;
	bool is_sample;

	for (int bytes; (bytes = sample_decode(layout, words, left, &sample, &is_sample)) >= 0;) {
		REQUIRE(bytes > 0 && (size_t)bytes <= left);
		if (is_sample)
			check(layout, &sample, words, bytes);
		words += (size_t)bytes / sizeof(*words);
		left -= (size_t)bytes;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct perf_event_attr *group[MAX_MEMBERS];
	struct sample_layout layout;
	uint64_t head[4];

	if (size <= sizeof(head))
		return 0;
	memcpy(head, data, sizeof(head));
	const struct perf_event_attr attr = { .sample_type = head[0],
					      .read_format = head[1],
					      .branch_sample_type = head[2] };

	for (size_t i = 0; i < MAX_MEMBERS; i++)
		group[i] = &attr;
	if (sample_layout_init(&layout, group, 1 + (head[3] & 0xff) % MAX_MEMBERS, 0,
			       head[3] >> 8 & 0xff))
		return 0;
	/* Exactly as large as the input, so that a sanitizer sees any read past it. */
	uint64_t *words = malloc(size - sizeof(head));

	REQUIRE(words);
	memcpy(words, data + sizeof(head), size - sizeof(head));
	decode_all(&layout, words, size - sizeof(head));
	free(words);
	return 0;
}
