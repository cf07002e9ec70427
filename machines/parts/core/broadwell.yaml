extends: parts/core/haswell-events
libpfm: bdw
caps: {pmu_name: broadwell}
min_periods:
  - {event: 0xc0, umask: 1, period: 128}
constraints+:
  - {precise: 3, event: 0x3c, umask: 0, flags: 0, counters: 1}
  - {precise: 1, event: 0xc0, umask: 1, flags: 0, counters: 1}
  - {precise: 1, event: 0xc0, umask: 1, flags: 0x10800000, counters: 1}
  - {precise: 1, event: 0xc2, umask: 1, flags: 0x10800000, counters: 0-3}
  - {precise: 1, flags: 0, counters: 0-3}
  - {precise: 1, counters: none}
  - {event: 0x48, umask: 0x01, counters: 2}
  - {event: 0xa3, umask: [0x08, 0x0c], counters: 2}
  - {event: 0xcd, counters: 0-3}
  - {event: 0xd0..0xd2, counters: 0-3}
generic:
  LLC-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x1fbc000001
  LLC-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x1fbc000002
  node-loads: event=0xb7,umask=0x1,offcore_rsp=0x1f84000001
  node-stores: event=0xb7,umask=0x1,offcore_rsp=0x1f84000002
