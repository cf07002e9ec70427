name: intel-meteorlake
extends: intel-alderlake
description: Intel Core Ultra, series 1 (Meteor Lake), hybrid
cpuid: GenuineIntel-6-AA-4
pmus:
  cpu_atom:
    counters: 8
    caps: {pmu_name: meteorlake_hybrid}
    format: {snoop_rsp: "config1:0-63"}
    constraints:
      - {event: 0xc0, umask: 0, exact: true, precise: 3, fixed: 0, counters: 0-1}
      - {precise: 3, counters: 0-1}
      - {event: 0xd0, umask: 5, precise: 1, counters: 0-1}
      - {event: 0xc0, umask: 0, exact: true, fixed: 0, counters: any}
      - {event: 0x3c, umask: 0, exact: true, fixed: 1, counters: any}
      - {event: 0x00, umask: 3, exact: true, fixed: 2}
      - {event: 0x3c, umask: 1, exact: true, fixed: 2, counters: any}
    shared_registers:
      - {config: 0x01b7, register: offcore 0, or: offcore 1, valid: 0x800ff3ffffffffff}
      - {config: 0x02b7, register: offcore 1, or: offcore 0, valid: 0xff3ffffffffff}
      - {config: 0x05d0, register: load latency, valid: 0xffff}
      - {config: 0x0127, register: snoop 0}
      - {config: 0x0227, register: snoop 1}
  cpu_core:
    caps: {pmu_name: meteorlake_hybrid}
    aliases: {mem-loads-aux: null}
    shared_registers:
      - {config: 0x012a, register: offcore 0, or: offcore 1, valid: 0x3fffffffff}
      - {config: 0x012b, register: offcore 1, or: offcore 0, valid: 0x3fffffffff}
      - {config: 0x01cd, register: load latency, valid: 0xffff}
      - {config: 0x02c6, register: frontend, valid: 0x9}
      - {config: 0x03c6, register: frontend, valid: 0x7fff1f}
      - {config: 0x40ad, register: frontend, valid: 0x7}
      - {config: 0x04c2, register: frontend, valid: 0x8}
