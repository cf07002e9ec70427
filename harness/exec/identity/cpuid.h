/* The answers of a simulated CPU to the CPUID instruction. */
#ifndef PMUSIM_HARNESS_EXEC_IDENTITY_CPUID_H
#define PMUSIM_HARNESS_EXEC_IDENTITY_CPUID_H

#include "core/machine/machine.h"
#include "harness/exec/trap/arch_cpu.h"

/* Changes the vendor, the model and the PMU in the host's answer. Its other features stay. */
void cpuid_simulate(const struct machine *machine, int cpu, struct cpuid_question *question);

#endif
