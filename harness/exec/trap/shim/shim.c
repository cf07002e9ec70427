/* Preloaded into programs: libc's syscall(), with perf_event_open() renamed. */
#include "harness/exec/trap/arch/raw_call.h"
#include "harness/exec/trap/tag.h"

#include <errno.h>
#include <stdarg.h>

enum { MAX_ERRNO = 4095 };

__attribute__((visibility("default"))) long syscall(long number, ...);

/* Like libc's, it takes six arguments however many were passed. */
long syscall(long number, ...)
{
	const int renamed = (int)number == SYS_perf_event_open;
	va_list list;

	va_start(list, number);
	const long a = va_arg(list, long), b = va_arg(list, long), c = va_arg(list, long);
	const long d = va_arg(list, long), e = va_arg(list, long), f = va_arg(list, long);

	va_end(list);
	const long result =
		raw_call(renamed ? TAGGED_CALL : number, a, b, c, d, e, renamed ? CALL_TAG : f);

	if (result >= 0 || result < -MAX_ERRNO)
		return result;
	errno = (int)-result;
	return -1;
}
