name: intel-graniterapids
extends: intel-sapphirerapids
description: Intel Xeon 6 with P-cores (Granite Rapids)
cpuid: GenuineIntel-6-AD-1
pmus:
  cpu:
    caps: {pmu_name: granite_rapids}
    aliases: {mem-loads-aux: null}
    shared_registers:
      - {config: 0x012a, register: offcore 0, or: offcore 1, valid: 0x3fffffffff}
      - {config: 0x012b, register: offcore 1, or: offcore 0, valid: 0x3fffffffff}
      - {config: 0x01cd, register: load latency, valid: 0xffff}
      - {config: 0x02c6, register: frontend, valid: 0x9}
      - {config: 0x03c6, register: frontend, valid: 0x7fff1f}
      - {config: 0x40ad, register: frontend, valid: 0x7}
      - {config: 0x04c2, register: frontend, valid: 0x8}
  power: null
  msr: {type: 9}
  cstate_core: {type: 10}
  cstate_pkg: {type: 11}
