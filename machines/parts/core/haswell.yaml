extends: parts/core/haswell-events
libpfm: hsw
caps: {pmu_name: haswell}
min_periods:
  - {event: 0xc0, umask: 1, period: 128}
  - {period: 32}
constraints+:
  # The driver samples precise cycles through a retirement event with inv=1,cmask=16. No other
  # precise event may have a flag.
  - {precise: 3, event: 0x3c, umask: 0, flags: 0, counters: 1}
  - {precise: 1, event: 0xc0, umask: 1, flags: 0, counters: 1}
  - {precise: 1, event: 0xc0, umask: 1, flags: 0x10800000, counters: 1}
  - {precise: 1, event: 0xc2, umask: 1, flags: 0x10800000, counters: 0-3}
  - {precise: 1, event: 0xd0, umask: [0x11, 0x12, 0x21, 0x41, 0x42, 0x81, 0x82], flags: 0,
     counters: 0-3, corrupts_sibling: true}
  - {precise: 1, event: 0xd1..0xd3, flags: 0, counters: 0-3, corrupts_sibling: true}
  - {precise: 1, flags: 0, counters: 0-3}
  - {precise: 1, counters: none}
  - {event: 0x48, umask: 0x01, counters: 2}
  - {event: 0xa3, umask: 0x04, counters: 0-3}
  - {event: 0xa3, umask: [0x08, 0x0c], counters: 2}
  - {event: 0xc0, umask: 0x01, counters: 1}
  - {event: 0xcd, counters: 3}
  - {event: 0xd0..0xd3, counters: 0-3, corrupts_sibling: true}
