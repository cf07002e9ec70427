#include "harness/exec/trap/arch_cpu.h"

#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/reg.h>
#include <sys/syscall.h>

enum { CPUID_SECOND_BYTE = 0xa2, CPUID_BYTES = 2, LONGEST_INSTRUCTION = 15 };

/* Decoding that starts anywhere falls into step within a few instructions. */
enum { RUN_UP_BYTES = 256, RUN_UPS = 8 };

const char *const arch_getcpu_symbol = "__vdso_getcpu";
/* mov $SYS_getcpu, %eax; syscall; ret */
const uint8_t arch_getcpu_code[GETCPU_CODE_BYTES] = {
	0xb8, SYS_getcpu & 0xff, SYS_getcpu >> 8, 0, 0, 0x0f, 0x05, 0xc3
};
const bool arch_has_cpuid = true;

struct system_call arch_cpuid_faulting(bool on)
{
	return (struct system_call){ SYS_arch_prctl, .args = { ARCH_SET_CPUID, !on } };
}

/*
 * What follows each opcode. `m` is a ModRM byte. `b`, `w`, `d`, `e` and `o` are 1, 2, 4, 3 and 8
 * bytes, `z` is 2 or 4, and `v` also 8. A capital is a ModRM byte and then that; `g` and `G` have
 * the immediate only as TEST. `p` and `r` are prefixes, and a digit leads to another map.
 */
static const char first_map[] = "mmmmbz..mmmmbz.1mmmmbz..mmmmbz.."
				"mmmmbzp.mmmmbzp.mmmmbzp.mmmmbzp."
				"rrrrrrrrrrrrrrrr................"
				"..4mppppzZbB....bbbbbbbbbbbbbbbb"
				"BZ.Bmmmmmmmmmmmm................"
				"oooo....bz......bbbbbbbbvvvvvvvv"
				"BBw.32BZe.w..b..mmmm....mmmmmmmm"
				"bbbbbbbbdd.b....p.pp..gG......mm";
static const char second_map[] = "mmmm.........m.Bmmmmmmmmmmmmmmmm"
				 "mmmm....mmmmmmmm........5.6....."
				 "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm"
				 "mmmmmmmmmmmmmmmmBBBBmmm.mm..mmmm"
				 "ddddddddddddddddmmmmmmmmmmmmmmmm"
				 "...mBm.....mBmmmmmmmmmmmmmBmmmmm"
				 "mmBmBBBm........mmmmmmmmmmmmmmmm"
				 "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm";

static size_t modrm_length(const uint8_t *code)
{
	const int mode = code[0] >> 6, base = code[0] & 7;
	const size_t index = mode != 3 && base == 4;

	if (mode == 0)
		return 1 + index + (base == 5 || (index && (code[1] & 7) == 5) ? 4 : 0);
	return 1 + index + (mode == 1 ? 1 : mode == 2 ? 4 : 0);
}

/* Past an escape, or the two to four bytes of VEX and EVEX, to the opcode's form. */
static char take_opcode(const uint8_t *code, size_t *at)
{
	char form = first_map[code[(*at)++]];

	if (form == '1') {
		form = second_map[code[(*at)++]];
		*at += form == '5' || form == '6';
		return (char)(form == '5' ? 'm' : form == '6' ? 'B' : form);
	}
	if (form < '2' || form > '4')
		return form;
	const int map = form == '2' ? 1 : code[*at] & 7;

	*at += (size_t)(form - '0');
	return (char)(map == 1 ? second_map[code[*at - 1]] : map == 3 ? 'B' : 'm');
}

/* `code` must have twice the bytes of the longest instruction. */
static size_t instruction_length(const uint8_t *code)
{
	size_t at = 0, operand = 4;
	bool wide = false;

	for (; at < LONGEST_INSTRUCTION && strchr("pr", first_map[code[at]]); at++) {
		operand = code[at] == 0x66 ? 2 : operand;
		wide = first_map[code[at]] == 'r' && code[at] & 8;
	}
	const char form = take_opcode(code, &at);
	const bool tests = (code[at] >> 3 & 7) < 2;

	operand = wide ? 4 : operand;
	if (strchr("mBZgG", form))
		at += modrm_length(code + at);
	if (form == 'b' || form == 'B' || (form == 'g' && tests))
		return at + 1;
	if (form == 'z' || form == 'Z' || (form == 'G' && tests) || (form == 'v' && !wide))
		return at + operand;
	return at + (form == 'w'		  ? 2
		     : form == 'e'		  ? 3
		     : form == 'd'		  ? 4
		     : form == 'o' || form == 'v' ? 8
						  : 0);
}

bool arch_is_cpuid(const uint8_t *code, size_t size, size_t offset)
{
	if (offset < RUN_UP_BYTES || offset + (size_t)2 * LONGEST_INSTRUCTION > size ||
	    code[offset] != CPUID_FIRST_BYTE || code[offset + 1] != CPUID_SECOND_BYTE)
		return false;
	for (size_t start = 0; start < RUN_UPS; start++) {
		size_t at = offset - RUN_UP_BYTES + start;

		while (at < offset)
			at += instruction_length(code + at);
		if (at != offset)
			return false;
	}
	return true;
}

/* Another thread may have taken the breakpoint away since. */
bool arch_at_cpuid(const struct tracee *tracee, const struct registers *registers, int signal,
		   struct cpuid_question *out)
{
	const uint64_t *words = registers->words;
	struct cpuid_words *answer = &out->answer;
	siginfo_t info;

	*out = (struct cpuid_question){ words[RIP] - (signal == SIGTRAP),
					.leaf = (uint32_t)words[RAX] };
	if ((signal != SIGSEGV && signal != SIGTRAP) ||
	    ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, &info) || info.si_code != SI_KERNEL)
		return false;
	const long code = ptrace(PTRACE_PEEKTEXT, tracee->tid, out->address, NULL);

	if ((code >> 8 & 0xff) != CPUID_SECOND_BYTE ||
	    ((code & 0xff) != CPUID_FIRST_BYTE && (code & 0xff) != CPUID_BREAKPOINT))
		return false;
	__cpuid_count(out->leaf, (uint32_t)words[RCX], answer->a, answer->b, answer->c, answer->d);
	return true;
}

void arch_end_cpuid(struct registers *registers, const struct cpuid_question *question)
{
	registers->words[RAX] = question->answer.a;
	registers->words[RBX] = question->answer.b;
	registers->words[RCX] = question->answer.c;
	registers->words[RDX] = question->answer.d;
	registers->words[RIP] = question->address + CPUID_BYTES;
}
