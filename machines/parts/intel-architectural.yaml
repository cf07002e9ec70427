# The driver that Linux gives an Intel CPU whose model it does not know. The loader lays this over
# what CPUID tells of the machine: its numbers of counters, and its branch stack and precision.
pmus:
  cpu:
    type: 4
    driver: x86
    shares_branch_filter: true
    config_mask: 0xff84ffff
    perfmon_version: 5
    constraints:
      - {precise: 1, event: 0x3c, umask: 0, exact: true, counters: any}
      - {event: 0xc0, umask: 0, exact: true, fixed: 0, counters: any}
      - {event: 0x3c, umask: 0, exact: true, fixed: 1, counters: any}
      - {event: 0x00, umask: 3, exact: true, fixed: 2}
      - {event: 0x00, umask: 4, exact: true, fixed: 3}
    format:
      cmask: "config:24-31"
      edge: "config:18"
      event: "config:0-7"
      inv: "config:23"
      pc: "config:19"
      umask: "config:8-15"
    caps: {pmu_name: generic_arch_v5+}
    aliases:
      branch-instructions: event=0xc4
      branch-misses: event=0xc5
      bus-cycles: event=0x3c,umask=0x01
      cache-misses: event=0x2e,umask=0x41
      cache-references: event=0x2e,umask=0x4f
      cpu-cycles: event=0x3c
      instructions: event=0xc0
      ref-cycles: event=0x00,umask=0x03
metrics:
  ipc: {expression: instructions / cycles, description: Instructions per cycle}
