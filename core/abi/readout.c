#include "core/abi/readout.h"

static size_t words_for(uint64_t read_format, uint64_t fields)
{
	return (size_t)__builtin_popcountll(read_format & fields);
}

const char *const fate_names[] = { "counted", "multiplexed", "never", "refused", NULL };

size_t readout_size(uint64_t read_format, size_t members)
{
	const size_t each = 1 + words_for(read_format, PERF_FORMAT_ID | PERF_FORMAT_LOST);

	return sizeof(uint64_t) * (words_for(read_format, FORMAT_TIMES | PERF_FORMAT_GROUP) +
				   each * (read_format & PERF_FORMAT_GROUP ? members : 1));
}

int readout_decode(uint64_t read_format, const uint64_t *words, size_t bytes, struct readout *out)
{
	const bool group = read_format & PERF_FORMAT_GROUP;
	const uint64_t *next = words + 1;

	if (bytes < sizeof(*words) || (group && words[0] > bytes))
		return -EBADMSG;
	*out = (struct readout){ .count = group ? words[0] : 1,
				 .stride = 1 + words_for(read_format,
							 PERF_FORMAT_ID | PERF_FORMAT_LOST) };
	const size_t size = readout_size(read_format, out->count);

	if (size > bytes)
		return -EBADMSG;
	if (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		out->enabled_ns = *next++;
	if (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		out->running_ns = *next++;
	out->values = group ? next : words;
	return (int)size;
}

uint128 reading_scale_wide(const struct reading *reading)
{
	if (!reading->running_ns)
		return 0;
	if (reading->running_ns >= reading->enabled_ns)
		return reading->count;
	/* The product of two 64-bit numbers leaves room for the rounding. */
	return ((uint128)reading->count * reading->enabled_ns + reading->running_ns / 2) /
	       reading->running_ns;
}

uint64_t reading_scale(const struct reading *reading)
{
	return saturate(reading_scale_wide(reading));
}
