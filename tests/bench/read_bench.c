/* Prints the time of reading a group through the library, and of a bare read() of a like group. */
#include <pmusim/pmusim.h>

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 200, READS = 2000, MEMBERS = 4 };

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static int open_bare_group(void)
{
	int leader = -1;

	for (int i = 0; i < MEMBERS; i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = PERF_TYPE_SOFTWARE,
			.config = PERF_COUNT_SW_TASK_CLOCK + i,
			.exclude_kernel = 1,
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
		};
		const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);

		if (fd < 0)
			return -1;
		leader = i ? leader : fd;
	}
	return leader;
}

int main(void)
{
	struct pmusim_counters *counters;
	double best[2] = { 1e18, 1e18 };
	uint64_t words[3 + MEMBERS];
	const int bare = open_bare_group();

	if (bare < 0 ||
	    pmusim_counters_open(&counters, "{task-clock,page-faults,cs,migrations}:u", NULL) ||
	    pmusim_counters_start(counters)) {
		fputs("skipped: software events cannot be opened here\n", stderr);
		return 77;
	}
	/* The two alternate, so that both meet the same load. */
	for (int round = 0; round < 2 * ROUNDS; round++) {
		const double start = now_ns();

		for (int i = 0; i < READS; i++)
			if (round % 2 ? read(bare, words, sizeof(words)) < 0
				      : pmusim_counters_read(counters) < 0)
				return 1;
		const double each = (now_ns() - start) / READS;

		best[round % 2] = each < best[round % 2] ? each : best[round % 2];
	}
	printf("%.1f %.1f\n", best[0], best[1]);
	pmusim_counters_close(counters);
	return 0;
}
