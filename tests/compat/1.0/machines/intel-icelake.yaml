name: intel-icelake
description: Intel Xeon, 3rd generation (Ice Lake)
cpuid: GenuineIntel-6-6A-6
sockets: 1
cores: 2
threads: 2
pmus:
  cpu:
    type: 4
    driver: x86
    counters: 8
    fixed_counters: 4
    topdown_metrics: 4
    libpfm: icx
    shares_branch_filter: true
    config_mask: 0x3ff84ffff
    checkpoint_counter: 2
    constraints:
      - {event: 0xc0, umask: 0, exact: true, precise: 3, fixed: 0}
      - {event: 0xc0, umask: 1, exact: true, precise: 1, fixed: 0}
      - {event: 0xc0, umask: 1, exact: true, fixed: 0, counters: any}
      - {event: 0xc0, umask: 0, exact: true, fixed: 0, counters: any}
      - {event: 0x3c, umask: 0, exact: true, fixed: 1, counters: any}
      - {event: 0x00, umask: 3, exact: true, fixed: 2}
      - {event: 0x00, umask: 1, exact: true, fixed: 0}
      - {event: 0x00, umask: 4, exact: true, fixed: 3}
      - {event: 0xa3, umask: 0x04, counters: any}
      - {event: 0xa3, umask: 0x10, counters: any}
      - {event: 0xa3, umask: 0x14, counters: any}
      - {event: 0x03..0x0a, counters: 0-3}
      - {event: 0x1f..0x28, counters: 0-3}
      - {event: 0x32, counters: 0-3}
      - {event: 0x48..0x56, counters: 0-3}
      - {event: 0x60..0x8b, counters: 0-3}
      - {event: 0xa3, counters: 0-3}
      - {event: 0xa8..0xb0, counters: 0-3}
      - {event: 0xb7..0xbd, counters: 0-3}
      - {event: 0xd0..0xe6, counters: 0-3}
      - {event: 0xef..0xf4, counters: 0-3}
    shared_registers:
      - {config: 0x01b7, register: offcore 0, or: offcore 1, valid: 0x3fffffbfff}
      - {config: 0x01bb, register: offcore 1, or: offcore 0, valid: 0x3fffffbfff}
      - {config: 0x01cd, register: load latency, valid: 0xffff}
      - {config: 0x01c6, register: frontend, valid: 0x7fff17}
    format:
      cmask: "config:24-31"
      edge: "config:18"
      event: "config:0-7"
      frontend: "config1:0-23"
      in_tx: "config:32"
      in_tx_cp: "config:33"
      inv: "config:23"
      ldlat: "config1:0-15"
      offcore_rsp: "config1:0-63"
      pc: "config:19"
      umask: "config:8-15"
    caps: {branches: 32, max_precise: 3, pmu_name: icelake}
    aliases:
      branch-instructions: event=0xc4
      branch-misses: event=0xc5
      bus-cycles: event=0x3c,umask=0x01
      cache-misses: event=0x2e,umask=0x41
      cache-references: event=0x2e,umask=0x4f
      cpu-cycles: event=0x3c
      cycles-ct: event=0x3c,in_tx=1,in_tx_cp=1
      cycles-t: event=0x3c,in_tx=1
      el-abort: event=0xc8,umask=0x4
      el-capacity-read: event=0x54,umask=0x80
      el-capacity-write: event=0x54,umask=0x2
      el-commit: event=0xc8,umask=0x2
      el-conflict: event=0x54,umask=0x1
      el-start: event=0xc8,umask=0x1
      instructions: event=0xc0
      mem-loads: event=0xcd,umask=0x1,ldlat=3
      mem-stores: event=0xd0,umask=0x82
      ref-cycles: event=0x00,umask=0x03
      slots: event=0x00,umask=0x4
      topdown-bad-spec: event=0x00,umask=0x81
      topdown-be-bound: event=0x00,umask=0x83
      topdown-fe-bound: event=0x00,umask=0x82
      topdown-retiring: event=0x00,umask=0x80
      tx-abort: event=0xc9,umask=0x4
      tx-capacity-read: event=0x54,umask=0x80
      tx-capacity-write: event=0x54,umask=0x2
      tx-commit: event=0xc9,umask=0x2
      tx-conflict: event=0x54,umask=0x1
      tx-start: event=0xc9,umask=0x1
    generic:
      L1-dcache-loads: 0x81d0
      L1-dcache-load-misses: 0x151
      L1-dcache-stores: 0x82d0
      L1-icache-load-misses: 0x283
      L1-icache-stores: EINVAL
      L1-icache-store-misses: EINVAL
      LLC-loads: event=0xb7,umask=0x1,offcore_rsp=0x3fc0010001
      LLC-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x3ffc020001
      LLC-stores: event=0xb7,umask=0x1,offcore_rsp=0x3fc0010002
      LLC-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x3ffc020002
      dTLB-loads: 0x81d0
      dTLB-load-misses: 0xe08
      dTLB-stores: 0x82d0
      dTLB-store-misses: 0xe49
      iTLB-loads: EINVAL
      iTLB-load-misses: 0xe85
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
      node-loads: event=0xb7,umask=0x1,offcore_rsp=0x1fc4000001
      node-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x1ff8000001
      node-stores: event=0xb7,umask=0x1,offcore_rsp=0x1fc4000002
      node-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x1ff8000002
    events:
      inst_retired.any: event=0xc0
      cpu_clk_unhalted.thread: event=0x3c
      cpu_clk_unhalted.ref_tsc: event=0x00,umask=0x03
      br_inst_retired.all_branches: event=0xc4
      br_misp_retired.all_branches: event=0xc5
      frontend_retired.l1i_miss: event=0xc6,umask=0x01,frontend=0x12
      frontend_retired.l2_miss: event=0xc6,umask=0x01,frontend=0x13
    per_cycle: {0x400: 5, 0x8000: 2, 0x8100: 0.5, 0x8200: 1, 0x8300: 1.5, 0x2c2: 2, 0x10e: 2.3, 0x2ec: 1}
  breakpoint: {type: 5, driver: none}
  cstate_core:
    type: 11
    driver: residency
    scope: core
    format: {event: "config:0-63"}
    aliases:
      c1-residency: event=0x00
      c6-residency: event=0x02
  cstate_pkg:
    type: 12
    driver: residency
    scope: die
    format: {event: "config:0-63"}
    aliases:
      c2-residency: event=0x00
      c6-residency: event=0x02
  intel_bts: {type: 8, driver: none}
  msr:
    type: 10
    driver: msr
    format: {event: "config:0-63"}
    aliases:
      pperf: event=0x03
      smi: event=0x04
      tsc: event=0x00
  power:
    type: 9
    driver: energy
    scope: die
    format: {event: "config:0-7"}
    aliases:
      energy-pkg: {terms: "event=0x02", scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-ram: {terms: "event=0x03", scale: 2.3283064365386962890625e-10, unit: Joules}
metrics:
  ipc: {expression: instructions / cycles, description: Instructions per cycle}
  tma_retiring:
    expression: topdown\-retiring / slots
    description: Share of issue slots that retire useful work
    groups: TopdownL1;Default
    unit: 100%
  tma_bad_speculation:
    expression: topdown\-bad\-spec / slots
    description: Share of issue slots that are wasted on wrong paths
    groups: TopdownL1;Default
    unit: 100%
  tma_frontend_bound:
    expression: topdown\-fe\-bound / slots
    description: Share of issue slots that the front end leaves empty
    groups: TopdownL1;Default
    unit: 100%
  tma_backend_bound:
    expression: topdown\-be\-bound / slots
    description: Share of issue slots that the back end cannot take
    groups: TopdownL1;Default
    unit: 100%
