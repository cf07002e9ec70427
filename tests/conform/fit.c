/* The constraint tables: how many copies of each event fit in one group. An argument is the unit
 * mask. */
#include "tests/conform/conform.h"

enum { MOST = 14 };

static uint64_t umask_bits = 0x100;

static int copies(int type, uint64_t config, unsigned precise, int cpu, uint64_t sample_type)
{
	int fds[MOST], count = 0;

	for (; count < MOST; count++) {
		fds[count] = event_open(ATTR((uint32_t)type, config, .disabled = !count,
					     .precise_ip = precise & 3, .sample_type = sample_type,
					     .sample_period = precise ? 1000003 : 0),
					cpu < 0 ? 0 : -1, cpu, count ? fds[0] : -1, 0);
		if (fds[count] < 0)
			break;
	}
	const int error = errno;

	for (int i = count; i--;)
		close(fds[i]);
	errno = error;
	return count ? count : -1;
}

static void try(const char *pmu, int type, uint64_t config, unsigned precise, int cpu)
{
	char name[64];

	snprintf(name, sizeof(name), "%s %#lx p%u", pmu, config, precise);
	number(name, copies(type, config, precise, cpu, 0));
}

static void core(const char *pmu, int type)
{
	static const uint64_t special[] = {
		0,	   0x100,	0x200,	     0x300,	  0x400,       0x3c,
		0x13c,	   0x20003c,	0x100003c,   0xc0,	  0x1c0,       0x2c0,
		0x10000c0, 0x108000c0,	0x108001c0,  0x1c2,	  0xc4,	       0x148,
		0x1a3,	   0x2a3,	0x4a3,	     0x8a3,	  0xca3,       0x10a3,
		0x14a3,	   0x4a4,	0x8a4,	     0x1cd,	  0x2cd,       0x5d0,
		0x6d0,	   0x81d0,	0x1d1,	     0x1d4,	  0x1c6,       0x1b7,
		0x12a,	   0x10000003c, 0x30000003c, 0x3000000c0, 0x300000148, 0x8000,
		0x8400,	   0x8800,	0x100000003, 0xff03,	  0x8203
	};
	static const unsigned levels[] = { 0, 1, 3 };
	char name[64];

	section_name = "codes";
	for (uint64_t code = 0; code < 256; code++)
		try(pmu, type, umask_bits | code, 0, -1);
	for (size_t i = 0; i < COUNT_OF(special); i++)
		for (size_t k = 0; k < COUNT_OF(levels); k++) {
			section_name = levels[k] ? "precise" : "special";
			try(pmu, type, special[i], levels[k], -1);
		}
	snprintf(name, sizeof(name), "%s mem-loads with DATA_SRC", pmu);
	number(name, copies(type, 0x1cd, 2, -1, PERF_SAMPLE_DATA_SRC));
}

int main(int argc, char **argv)
{
	static const char *const cores[] = { "cpu", "cpu_core", "cpu_atom" };
	static const char *const boxes[] = { "amd_df",	      "amd_l3",	       "amd_umc_0",
					     "uncore_cbox_0", "uncore_cbox_1", "uncore_arb" };
	static const uint64_t configs[] = { 0x1, 0x7, 0x180, 0x183, 0x181, 0xff, 0x1ff, 0x10ff };

	if (argc > 1)
		umask_bits = strtoul(argv[1], NULL, 0) << 8;
	for (size_t i = 0; i < COUNT_OF(cores); i++)
		if (pmu_type(cores[i]) >= 0)
			core(cores[i], pmu_type(cores[i]));
	section_name = "uncore";
	for (size_t i = 0; i < COUNT_OF(boxes); i++)
		for (size_t k = 0; pmu_type(boxes[i]) >= 0 && k < COUNT_OF(configs); k++)
			try(boxes[i], pmu_type(boxes[i]), configs[k], 0, 0);
}
