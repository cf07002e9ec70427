name: intel-lunarlake
extends: intel-meteorlake
description: Intel Core Ultra, series 2 (Lunar Lake), hybrid
cpuid: GenuineIntel-6-BD-1
cores: 4
threads: 1
small_cores: 4
pmus:
  cpu_core:
    counters: 10
    caps: {pmu_name: lunarlake_hybrid, branch_counter_nr: 4, branch_counter_width: 2}
    constraints:
      - {event: 0xc0, umask: 0, exact: true, fixed: 0, counters: any}
      - {event: 0x3c, umask: 0, exact: true, fixed: 1, counters: any}
      - {event: 0x3c, umask: 1, exact: true, fixed: 2, counters: any}
      - {event: 0x00, umask: 1, exact: true, fixed: 0}
      - {event: 0x00, umask: 3, exact: true, fixed: 2}
      - {event: 0x00, umask: 4, exact: true, fixed: 3}
      - {event: 0x20, counters: 0-3}
      - {event: 0x2a..0x2b, umask: 0x01, counters: 0-3}
      - {event: 0x48, umask: 0x01, counters: 2}
      - {event: 0x75, umask: 0x01, counters: 2}
      - {event: 0xa3, umask: 0x08, counters: 2}
      - {event: 0xa3, umask: 0x0c, counters: 2}
      - {event: 0xa4, umask: 0x04, counters: 0}
      - {event: 0xa4, umask: 0x08, counters: 0}
      - {event: 0xa4, umask: 0x10, counters: 3}
      - {event: 0xb1, umask: 0x01, counters: 3}
      - {event: 0xcd, umask: 0x01, counters: 2-9}
      - {event: 0xcd, umask: 0x02, counters: 0-1}
      - {event: 0xd0, umask: 0x87, counters: any}
      - {event: 0xd0..0xdf, counters: 0-3}
      - {event: 0xe0, umask: 0x00, counters: 0-3}
  cpu_atom:
    fixed_counters: 7
    caps: {pmu_name: lunarlake_hybrid, branch_counter_nr: 4, branch_counter_width: 2}
    constraints:
      - {event: 0xc0, umask: 0, exact: true, fixed: 0, counters: any}
      - {event: 0x3c, umask: 0, exact: true, fixed: 1, counters: any}
      - {event: 0x3c, umask: 1, exact: true, fixed: 2, counters: any}
      - {event: 0x00, umask: 3, exact: true, fixed: 2}
      - {event: 0x73, umask: 0, exact: true, fixed: 4, counters: any}
      - {event: 0x9c, umask: 1, exact: true, fixed: 5, counters: any}
      - {event: 0xc2, umask: 2, exact: true, fixed: 6, counters: any}
