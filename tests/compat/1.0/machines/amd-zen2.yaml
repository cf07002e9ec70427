name: amd-zen2
description: AMD EPYC 7002 (Zen 2)
cpuid: AuthenticAMD-23-31-0
sockets: 2
cores: 2
threads: 1
pmus:
  cpu:
    type: 4
    driver: x86
    counters: 6
    libpfm: amd64_fam17h_zen2
    config_mask: 0xfff84ffff
    constraints:
      - {event: 0x03, counters: any, pair: true}
    format:
      cmask: "config:24-31"
      edge: "config:18"
      event: "config:0-7,32-35"
      inv: "config:23"
      umask: "config:8-15"
    caps: {max_precise: 0}
    aliases:
      branch-instructions: event=0xc2
      branch-misses: event=0xc3
      cache-misses: event=0x64,umask=0x09
      cache-references: event=0x60,umask=0xff
      cpu-cycles: event=0x76
      instructions: event=0xc0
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
      fp_ret_sse_avx_ops.all: event=0x03,umask=0xff
  amd_df:
    type: 9
    driver: uncore-amd
    scope: die
    counters: 4
    format: {event: "config:0-7,32-35,59-60", umask: "config:8-15"}
    events:
      dram_channel_data_controller_0: {terms: "event=0x007,umask=0x38", per_package: true}
      dram_channel_data_controller_1: {terms: "event=0x047,umask=0x38", per_package: true}
      dram_channel_data_controller_2: {terms: "event=0x087,umask=0x38", per_package: true}
      dram_channel_data_controller_3: {terms: "event=0x0c7,umask=0x38", per_package: true}
      dram_channel_data_controller_4: {terms: "event=0x107,umask=0x38", per_package: true}
      dram_channel_data_controller_5: {terms: "event=0x147,umask=0x38", per_package: true}
      dram_channel_data_controller_6: {terms: "event=0x187,umask=0x38", per_package: true}
      dram_channel_data_controller_7: {terms: "event=0x1c7,umask=0x38", per_package: true}
  amd_l3:
    type: 10
    driver: uncore-amd
    scope: die
    counters: 6
    format:
      event: "config:0-7"
      slicemask: "config:48-51"
      threadmask: "config:56-63"
      umask: "config:8-15"
    events:
      l3_accesses: event=0x04,umask=0xff
  breakpoint: {type: 5, driver: none}
  msr:
    type: 11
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
  nps1_die_to_dram:
    description: Data moved between a die and memory, over all eight channels
    expression: >-
      dram_channel_data_controller_0 + dram_channel_data_controller_1 +
      dram_channel_data_controller_2 + dram_channel_data_controller_3 +
      dram_channel_data_controller_4 + dram_channel_data_controller_5 +
      dram_channel_data_controller_6 + dram_channel_data_controller_7
    unit: 6.1e-5MiB
    constraint: NO_GROUP_EVENTS
