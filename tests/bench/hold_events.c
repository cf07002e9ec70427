/* usage: hold_events COUNT. Opens that many events, then reads each, then closes each. */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_EVENTS = 100000 };

int main(int argc, char **argv)
{
	static int fds[MOST_EVENTS];
	const long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	struct rlimit limit;
	uint64_t value;

	if (count < 1 || count > MOST_EVENTS || getrlimit(RLIMIT_NOFILE, &limit))
		return 2;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	for (long i = 0; i < count; i++) {
		struct perf_event_attr attr = { .size = sizeof(attr),
						.type = PERF_TYPE_HARDWARE,
						.config = PERF_COUNT_HW_INSTRUCTIONS };

		fds[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
		if (fds[i] < 0) {
			perror("perf_event_open");
			return 1;
		}
	}
	for (long i = 0; i < count; i++)
		if (read(fds[i], &value, sizeof(value)) != sizeof(value))
			return 1;
	for (long i = 0; i < count; i++)
		close(fds[i]);
	return 0;
}
