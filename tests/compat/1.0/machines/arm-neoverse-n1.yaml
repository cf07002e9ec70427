name: arm-neoverse-n1
description: Arm Neoverse N1, with the few events of QEMU's PMUv3
cpuid: "0x00000000414fd0c1"
sockets: 1
cores: 2
threads: 1
cluster_cores: 2
pmus:
  armv8_pmuv3:
    type: 10
    driver: arm
    counters: 6
    fixed_counters: 1
    libpfm: arm_n1
    config_mask: 0xffff
    constraints:
      - {event: 0x11, fixed: 0, counters: any}
    format:
      event: "config:0-15"
      long: "config1:0"
      rdpmc: "config1:1"
      threshold: "config1:5-16"
      threshold_compare: "config1:3-4"
      threshold_count: "config1:2"
    caps:
      bus_slots: 0x00000000
      bus_width: 0x00000000
      slots: 0x00000000
      threshold_max: 0x00000000
    aliases:
      cpu_cycles: event=0x0011
      inst_retired: event=0x0008
      stall_backend: event=0x0024
      stall_frontend: event=0x0023
    generic: {cycles: 0x11, instructions: 0x08, stalled-cycles-frontend: 0x23, stalled-cycles-backend: 0x24}
  breakpoint: {type: 5, driver: none}
  kprobe:
    type: 8
    driver: none
    format: {retprobe: "config:0"}
  tracepoint: {type: 2, driver: none}
  uprobe:
    type: 9
    driver: none
    format: {ref_ctr_offset: "config:32-63", retprobe: "config:0"}
metrics:
  ipc: {expression: instructions / cycles, description: Instructions per cycle}
