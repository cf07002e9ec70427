name: intel-broadwell
extends: intel-haswell
description: Intel Core, 5th generation (Broadwell)
cpuid: GenuineIntel-6-3D-4
pmus:
  cpu:
    libpfm: bdw
    caps: {pmu_name: broadwell}
    constraints:
      - {event: 0xc0, umask: 0, exact: true, fixed: 0, counters: any}
      - {event: 0x3c, umask: 0, exact: true, fixed: 1, counters: any}
      - {event: 0x00, umask: 3, exact: true, fixed: 2}
      - {event: 0x48, umask: 0x01, counters: 2}
      - {event: 0xa3, umask: 0x08, counters: 2}
      - {event: 0xa3, umask: 0x0c, counters: 2}
      - {event: 0xd0..0xd2, counters: 0-3}
      - {event: 0xcd, counters: 0-3}
