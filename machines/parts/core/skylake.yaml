extends: [parts/core/four-wide, parts/core/skylake-events, parts/core/lock-elision]
perfmon_version: 4
libpfm: skl
caps: {pmu_name: skylake}
files: {allow_tsx_force_abort: 1}
constraints+:
  - {precise: 3, event: 0x3c, umask: 0, flags: 0, counters: 1}
  - {precise: 1, event: 0xc0, umask: 1, flags: 0, counters: 1}
  - {precise: 1, event: 0xc0, umask: 1, flags: 0x10800000, counters: 1}
  - {precise: 1, event: 0xc0, umask: 0, flags: 0x10800000, counters: 0-3}
  - {precise: 1, flags: 0, counters: 0-3}
  - {precise: 1, counters: none}
  - {event: 0xc0, umask: 1, counters: 1}
  - {event: 0xc6, counters: 0-3}
  - {event: 0xcd, counters: 0-3}
  - {event: 0xd0..0xd2, counters: 0-3}
shared_registers+:
  - {config: 0x01c6, register: frontend, valid: 0x7fff17}
aliases:
  el-capacity: event=0x54,umask=0x2
  tx-capacity: event=0x54,umask=0x2
  topdown-recovery-bubbles: {terms: "event=0xd,umask=0x1,cmask=1,any=1", scale: 2}
generic: {iTLB-loads: 0x2085}
events: {int_misc.recovery_cycles: "event=0x0d,umask=0x01"}
per_cycle: {0x10d: 0.05, 0x100010d: 0.05, 0x4c2: 0.25}
without_smt:
  aliases:
    topdown-recovery-bubbles: {terms: "event=0xd,umask=0x1,cmask=1", scale: 4}
