/* What happens between the program's calls: samples, wake-ups, signals and rdpmc. */
#ifndef PMUSIM_HARNESS_EXEC_PERF_SAMPLER_H
#define PMUSIM_HARNESS_EXEC_PERF_SAMPLER_H

#include "harness/exec/perf/service.h"

int sampler_attach(struct service *service);

/* Before each open. The first links the simulator to the program. */
void sampler_start(struct service *service, const struct tracee *opener);
void sampler_note_open(struct service *service, const struct served_event *event);

/* Before the simulator hears of the mapping. */
void sampler_note_mapping(struct service *service, const struct tracee *mapper,
			  const struct served_event *event);

/* Brings the mapped pages and the descriptors up to date. Returns the simulator's next deadline. */
uint64_t sampler_publish(struct service *service);

/* Stops the threads whose samples are due. Returns when to come again, on the host's clock. */
uint64_t sampler_tick(struct service *service);

#endif
