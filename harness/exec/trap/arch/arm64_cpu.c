/* Here getcpu() is always a system call, and libraries read the CPU's model from /proc. */
#include "harness/exec/trap/arch_cpu.h"

const char *const arch_getcpu_symbol = NULL;
const uint8_t arch_getcpu_code[GETCPU_CODE_BYTES] = { 0 };
const bool arch_has_cpuid = false;

struct system_call arch_cpuid_faulting(bool on)
{
	(void)on;
	return (struct system_call){ .number = -1 };
}

bool arch_is_cpuid(const uint8_t *code, size_t size, size_t offset)
{
	(void)code;
	(void)size;
	(void)offset;
	return false;
}

bool arch_at_cpuid(const struct tracee *tracee, const struct registers *registers, int signal,
		   struct cpuid_question *out)
{
	(void)tracee;
	(void)registers;
	(void)signal;
	(void)out;
	return false;
}

void arch_end_cpuid(struct registers *registers, const struct cpuid_question *question)
{
	(void)registers;
	(void)question;
}
