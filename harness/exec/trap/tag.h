/*
 * A refusal by the host's seccomp filter outranks our notification. There, perf_event_open()
 * travels as another call with a tag in its unused sixth argument. That call takes six arguments,
 * so the tag cannot be left over in a register, and the kernel would reject the tag as bad flags.
 */
#ifndef PMUSIM_HARNESS_EXEC_TRAP_TAG_H
#define PMUSIM_HARNESS_EXEC_TRAP_TAG_H

#include <sys/syscall.h>

enum { TAGGED_CALL = SYS_copy_file_range, CALL_TAG = 0x706d7573 };

#endif
