name: amd-zen4
description: AMD EPYC 9004 (Zen 4)
cpuid: AuthenticAMD-25-11-1
sockets: 2
cores: 2
threads: 1
pmus:
  cpu:
    type: 4
    driver: x86
    counters: 6
    libpfm: amd64_fam19h_zen4
    config_mask: 0xfff84ffff
    constraints:
      - {event: 0x03, counters: any, pair: true}
    format:
      cmask: "config:24-31"
      edge: "config:18"
      event: "config:0-7,32-35"
      inv: "config:23"
      umask: "config:8-15"
    caps: {branches: 16, max_precise: 0}
    aliases:
      branch-instructions: event=0xc2
      branch-misses: event=0xc3
      cache-misses: event=0x64,umask=0x09
      cache-references: event=0x60,umask=0xff
      cpu-cycles: event=0x76
      instructions: event=0xc0
      ref-cycles: event=0x120,umask=0x01
      stalled-cycles-frontend: event=0xa9
    generic:
      L1-dcache-loads: 0x40
      L1-dcache-load-misses: 0xc860
      L1-dcache-prefetches: 0xff5a
      L1-icache-loads: 0x80
      L1-icache-load-misses: 0x81
      L1-icache-stores: EINVAL
      L1-icache-store-misses: EINVAL
      dTLB-loads: 0xff45
      dTLB-load-misses: 0xf045
      iTLB-loads: 0x84
      iTLB-load-misses: 0xff85
      iTLB-stores: EINVAL
      iTLB-store-misses: EINVAL
      iTLB-prefetches: EINVAL
      iTLB-prefetch-misses: EINVAL
      branch-loads: 0xc2
      branch-load-misses: 0xc3
      branch-stores: EINVAL
      branch-store-misses: EINVAL
      branch-prefetches: EINVAL
      branch-prefetch-misses: EINVAL
      node-stores: EINVAL
      node-store-misses: EINVAL
      node-prefetches: EINVAL
      node-prefetch-misses: EINVAL
    events:
      ls_not_halted_cyc: event=0x76
      ex_ret_instr: event=0xc0
      ex_ret_brn: event=0xc2
      ex_ret_brn_misp: event=0xc3
      fp_ret_sse_avx_ops.all: event=0x03,umask=0x1f
      ex_ret_ops: event=0xc1
      de_src_op_disp.all: event=0xaa,umask=0x07
      de_no_dispatch_per_slot.no_ops_from_frontend: event=0x1a0,umask=0x01
      de_no_dispatch_per_slot.backend_stalls: event=0x1a0,umask=0x1e
    per_cycle: {0xc1: 2.4, 0x7aa: 3, 0x1000001a0: 1.2, 0x100001ea0: 1.8, 0x1000060a0: 0}
  amd_df:
    type: 9
    driver: uncore-amd
    scope: die
    counters: 16
    format: {event: "config:0-7,32-37", umask: "config:8-15,24-27"}
  amd_l3:
    type: 10
    driver: uncore-amd
    scope: die
    counters: 6
    format:
      coreid: "config:42-44"
      enallcores: "config:47"
      enallslices: "config:46"
      event: "config:0-7"
      sliceid: "config:48-50"
      threadmask: "config:56-57"
      umask: "config:8-15"
  amd_umc:
    type: 11
    driver: uncore-amd
    scope: socket
    one_per_socket: true
    counters: 4
    format: {event: "config:0-7", rdwrmask: "config:8-9"}
  breakpoint: {type: 5, driver: none}
  msr:
    type: 13
    driver: msr
    format: {event: "config:0-63"}
    aliases:
      tsc: event=0x00
  power:
    type: 8
    driver: energy
    scope: socket
    format: {event: "config:0-7"}
    aliases:
      energy-pkg: {terms: "event=0x02", scale: 2.3283064365386962890625e-10, unit: Joules}
metrics:
  ipc: {expression: instructions / cycles, description: Instructions per cycle}
  retiring:
    expression: ex_ret_ops / (6 * ls_not_halted_cyc)
    description: Share of issue slots that retire useful work
    groups: PipelineL1;TopdownL1
    unit: 100%
  bad_speculation:
    expression: (de_src_op_disp.all - ex_ret_ops) / (6 * ls_not_halted_cyc)
    description: Share of issue slots that are wasted on wrong paths
    groups: PipelineL1;TopdownL1
    unit: 100%
  frontend_bound:
    expression: de_no_dispatch_per_slot.no_ops_from_frontend / (6 * ls_not_halted_cyc)
    description: Share of issue slots that the front end leaves empty
    groups: PipelineL1;TopdownL1
    unit: 100%
  backend_bound:
    expression: de_no_dispatch_per_slot.backend_stalls / (6 * ls_not_halted_cyc)
    description: Share of issue slots that the back end cannot take
    groups: PipelineL1;TopdownL1
    unit: 100%
