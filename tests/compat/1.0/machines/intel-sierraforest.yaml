name: intel-sierraforest
description: Intel Xeon 6 with E-cores (Sierra Forest)
cpuid: GenuineIntel-6-AF-3
sockets: 1
cores: 4
threads: 1
pmus:
  cpu:
    type: 4
    driver: x86
    counters: 8
    fixed_counters: 3
    shares_branch_filter: true
    config_mask: 0xff84ffff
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
    format:
      cmask: "config:24-31"
      edge: "config:18"
      event: "config:0-7"
      inv: "config:23"
      ldlat: "config1:0-15"
      offcore_rsp: "config1:0-63"
      pc: "config:19"
      snoop_rsp: "config1:0-63"
      umask: "config:8-15"
    caps:
      branch_counter_nr: 4
      branch_counter_width: 2
      branches: 32
      max_precise: 3
      pmu_name: crestmont
    aliases:
      branch-instructions: event=0xc4
      branch-misses: event=0xc5
      bus-cycles: event=0x3c,umask=0x01
      cache-misses: event=0x2e,umask=0x41
      cache-references: event=0x2e,umask=0x4f
      cpu-cycles: event=0x3c
      instructions: event=0xc0
      mem-loads: event=0xd0,umask=0x5,ldlat=3
      mem-stores: event=0xd0,umask=0x6
      ref-cycles: event=0x3c,umask=0x01
      topdown-bad-spec: event=0x73,umask=0x0
      topdown-be-bound: event=0x74,umask=0x0
      topdown-fe-bound: event=0x71,umask=0x0
      topdown-retiring: event=0x72,umask=0x0
    generic:
      L1-dcache-loads: 0x81d0
      L1-dcache-stores: 0x82d0
      L1-icache-loads: 0x380
      L1-icache-load-misses: 0x280
      L1-icache-stores: EINVAL
      L1-icache-store-misses: EINVAL
      LLC-loads: event=0xb7,umask=0x1,offcore_rsp=0x10001
      LLC-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x3f04000001
      LLC-stores: event=0xb7,umask=0x1,offcore_rsp=0x10002
      LLC-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x3f04000002
      dTLB-loads: 0x81d0
      dTLB-load-misses: 0xe08
      dTLB-stores: 0x82d0
      dTLB-store-misses: 0xe49
      iTLB-loads: EINVAL
      iTLB-load-misses: 0x481
      iTLB-stores: EINVAL
      iTLB-store-misses: EINVAL
      iTLB-prefetches: EINVAL
      iTLB-prefetch-misses: EINVAL
      branch-loads: 0xc4
      branch-load-misses: 0xc5
      branch-stores: EINVAL
      branch-store-misses: EINVAL
      branch-prefetches: EINVAL
      branch-prefetch-misses: EINVAL
    events:
      inst_retired.any: event=0xc0
      cpu_clk_unhalted.core: event=0x3c
      cpu_clk_unhalted.ref_tsc: event=0x00,umask=0x03
      br_inst_retired.all_branches: event=0xc4
      br_misp_retired.all_branches: event=0xc5
    per_cycle: {0x72: 2.4, 0x73: 0.6, 0x71: 1.2, 0x74: 1.8}
  breakpoint: {type: 5, driver: none}
  cstate_core:
    type: 10
    driver: residency
    scope: core
    format: {event: "config:0-63"}
    aliases:
      c1-residency: event=0x00
      c6-residency: event=0x02
  cstate_module:
    type: 12
    driver: residency
    scope: core
    format: {event: "config:0-63"}
    aliases:
      c6-residency: event=0x00
  cstate_pkg:
    type: 11
    driver: residency
    scope: die
    format: {event: "config:0-63"}
    aliases:
      c2-residency: event=0x00
      c6-residency: event=0x02
  intel_bts: {type: 8, driver: none}
  msr:
    type: 9
    driver: msr
    format: {event: "config:0-63"}
    aliases:
      tsc: event=0x00
metrics:
  ipc: {expression: instructions / cycles, description: Instructions per cycle}
  tma_retiring:
    expression: topdown\-retiring / (6 * cycles)
    description: Share of issue slots that retire useful work
    groups: TopdownL1
    unit: 100%
  tma_bad_speculation:
    expression: topdown\-bad\-spec / (6 * cycles)
    description: Share of issue slots that are wasted on wrong paths
    groups: TopdownL1
    unit: 100%
  tma_frontend_bound:
    expression: topdown\-fe\-bound / (6 * cycles)
    description: Share of issue slots that the front end leaves empty
    groups: TopdownL1
    unit: 100%
  tma_backend_bound:
    expression: topdown\-be\-bound / (6 * cycles)
    description: Share of issue slots that the back end cannot take
    groups: TopdownL1
    unit: 100%
