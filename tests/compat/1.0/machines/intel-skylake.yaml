name: intel-skylake
description: Intel Core, 6th generation (Skylake), SMT on
cpuid: GenuineIntel-6-5E-3
sockets: 1
cores: 2
threads: 2
pmus:
  cpu:
    type: 4
    driver: x86
    counters: 4
    fixed_counters: 3
    libpfm: skl
    shares_branch_filter: true
    config_mask: 0x3ff84ffff
    checkpoint_counter: 2
    constraints:
      - {event: 0xc0, umask: 1, counters: 1}
      - {precise: 1, counters: 0-3}
      - {event: 0xc0, umask: 0, exact: true, fixed: 0, counters: any}
      - {event: 0x3c, umask: 0, exact: true, fixed: 1, counters: any}
      - {event: 0x00, umask: 3, exact: true, fixed: 2}
      - {event: 0xc6, counters: 0-3}
      - {event: 0xcd, counters: 0-3}
      - {event: 0xd0..0xd2, counters: 0-3}
    shared_registers:
      - {config: 0x01b7, register: offcore 0, or: offcore 1, valid: 0x3fffff8fff}
      - {config: 0x01bb, register: offcore 1, or: offcore 0, valid: 0x3fffff8fff}
      - {config: 0x01cd, register: load latency, valid: 0xffff}
      - {config: 0x01c6, register: frontend, valid: 0x7fff17}
    format:
      any: "config:21"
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
    caps: {branches: 32, max_precise: 3, pmu_name: skylake}
    files: {allow_tsx_force_abort: 1}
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
      el-capacity: event=0x54,umask=0x2
      el-commit: event=0xc8,umask=0x2
      el-conflict: event=0x54,umask=0x1
      el-start: event=0xc8,umask=0x1
      instructions: event=0xc0
      mem-loads: event=0xcd,umask=0x1,ldlat=3
      mem-stores: event=0xd0,umask=0x82
      ref-cycles: event=0x00,umask=0x03
      topdown-fetch-bubbles: event=0x9c,umask=0x1
      topdown-recovery-bubbles: {terms: "event=0xd,umask=0x1,cmask=1,any=1", scale: 2}
      topdown-slots-issued: event=0xe,umask=0x1
      topdown-slots-retired: event=0xc2,umask=0x2
      topdown-total-slots: {terms: "event=0x3c,umask=0x0,any=1", scale: 2}
      tx-abort: event=0xc9,umask=0x4
      tx-capacity: event=0x54,umask=0x2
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
      iTLB-loads: 0x2085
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
      br_inst_retired.conditional: event=0xc4,umask=0x01
      br_inst_retired.near_call: event=0xc4,umask=0x02
      br_inst_retired.not_taken: event=0xc4,umask=0x10
      br_inst_retired.near_taken: event=0xc4,umask=0x20
      frontend_retired.l1i_miss: event=0xc6,umask=0x01,frontend=0x12
      frontend_retired.l2_miss: event=0xc6,umask=0x01,frontend=0x13
      int_misc.recovery_cycles: event=0x0d,umask=0x01
    per_cycle: {0x2c2: 1.6, 0x10e: 1.8, 0x19c: 0.8, 0x10d: 0.05, 0x100010d: 0.05}
    without_smt:
      counters: 8
      aliases:
        topdown-recovery-bubbles: {terms: "event=0xd,umask=0x1,cmask=1", scale: 4}
        topdown-total-slots: {terms: "event=0x3c,umask=0x0", scale: 4}
  uncore_cbox:
    type: 11
    driver: uncore
    boxes: 2
    counters: 4
    fixed_counters: 1
    one_fixed_counter: true
    format:
      cmask: "config:24-28"
      edge: "config:18"
      event: "config:0-7"
      inv: "config:23"
      umask: "config:8-15"
    aliases:
      clockticks: event=0xff,umask=0x00
  uncore_arb:
    type: 13
    driver: uncore
    counters: 2
    constraints:
      - {event: 0x80, counters: 0}
      - {event: 0x83, counters: 0}
    format:
      cmask: "config:24-28"
      edge: "config:18"
      event: "config:0-7"
      inv: "config:23"
      umask: "config:8-15"
  breakpoint: {type: 5, driver: none}
  cstate_core:
    type: 14
    driver: residency
    scope: core
    format: {event: "config:0-63"}
    aliases:
      c3-residency: event=0x01
      c6-residency: event=0x02
      c7-residency: event=0x03
  cstate_pkg:
    type: 15
    driver: residency
    scope: die
    format: {event: "config:0-63"}
    aliases:
      c2-residency: event=0x00
      c3-residency: event=0x01
      c6-residency: event=0x02
      c7-residency: event=0x03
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
      energy-cores: {terms: "event=0x01", scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-gpu: {terms: "event=0x04", scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-pkg: {terms: "event=0x02", scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-psys: {terms: "event=0x05", scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-ram: {terms: "event=0x03", scale: 2.3283064365386962890625e-10, unit: Joules}
metrics:
  ipc: {expression: instructions / cycles, description: Instructions per cycle}
  tma_retiring:
    expression: topdown\-slots\-retired / (4 * cycles)
    description: Share of issue slots that retire useful work
    groups: TopdownL1
    unit: 100%
  tma_bad_speculation:
    expression: (topdown\-slots\-issued - topdown\-slots\-retired + 4 * int_misc.recovery_cycles) / (4 * cycles)
    description: Share of issue slots that are wasted on wrong paths
    groups: TopdownL1
    unit: 100%
  tma_frontend_bound:
    expression: topdown\-fetch\-bubbles / (4 * cycles)
    description: Share of issue slots that the front end leaves empty
    groups: TopdownL1
    unit: 100%
  tma_backend_bound:
    expression: 1 - (topdown\-fetch\-bubbles + topdown\-slots\-issued + 4 * int_misc.recovery_cycles) / (4 * cycles)
    description: Share of issue slots that the back end cannot take
    groups: TopdownL1
    unit: 100%
