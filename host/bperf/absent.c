/* Stands for this folder in a build that lacks libbpf or clang. */
#include "host/bperf/bperf.h"

int bperf_enable(struct backend *host, const char *map_path)
{
	(void)host;
	(void)map_path;
	return 0;
}
