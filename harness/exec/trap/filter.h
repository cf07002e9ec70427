/* The seccomp filters. */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_FILTER_H
#define PMUSIM_HARNESS_EXEC_TRAP_FILTER_H

#include "harness/exec/trap/route.h"

#include <linux/filter.h>

/*
 * The kernel ignores the upper half of a descriptor argument, and a filter sees it. A tag there
 * sends a call on any descriptor to the listener; another, in the fifth argument, lets any call by.
 */
enum { TAG_NOTIFIED = 0x706d7501, TAG_UNTRAPPED = 0x706d7502, UNTRAPPED_ARG = 4 };

static inline uint64_t tag_argument(uint64_t argument, uint32_t tag)
{
	return (uint64_t)tag << 32 | (uint32_t)argument;
}

/* What a later filter tells the tracer. Any other value is from a filter of the program's. */
enum { TRACED_DESCRIPTOR = 0x7001, TRACED_WAIT = 0x7002 };

struct filter {
	struct sock_filter code[BPF_MAXINSNS];
	uint16_t length;
};

/* Puts the calling process under the first filter, and returns the listener. */
int filter_install(const struct routes *routes, int first_fd);

/* A later filter, which stops the ROUTE_FD calls on these descriptors. */
void filter_for_descriptors(struct filter *filter, const struct routes *routes,
			    struct fd_range range);

/* Another, which stops the calls that wait for descriptors. */
void filter_for_waits(struct filter *filter);

#endif
