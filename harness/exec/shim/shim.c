/* Preloaded into programs: libc's syscall(), with perf_event_open() renamed. */
#include "harness/exec/shim/tag.h"

#include <errno.h>

enum { MAX_ERRNO = 4095 };

/* On x86-64, callers of the variadic function pass integers just as they would to this one. */
__attribute__((visibility("default"))) long syscall(long number, long a, long b, long c, long d,
						    long e, long f);

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
	const int renamed = (int)number == SYS_perf_event_open;
	register long fourth __asm__("r10") = d;
	register long fifth __asm__("r8") = e;
	register long sixth __asm__("r9") = renamed ? CALL_TAG : f;
	long result = renamed ? TAGGED_CALL : number;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
			 : "rcx", "r11", "memory");
	if (result >= 0 || result < -MAX_ERRNO)
		return result;
	errno = (int)-result;
	return -1;
}
