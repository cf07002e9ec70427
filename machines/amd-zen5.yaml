name: amd-zen5
extends: amd-zen4
description: AMD EPYC 9005 (Zen 5)
cpuid: AuthenticAMD-26-2-1
pmus:
  amd_umc: {boxes: 12}
  msr: {type: 35}
