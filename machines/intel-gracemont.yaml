name: intel-gracemont
extends: intel-sierraforest
description: Intel N-series (Alder Lake N), small cores only
cpuid: GenuineIntel-6-BE-0
pmus:
  cpu:
    counters: 6
    caps: {pmu_name: gracemont, branch_counter_nr: null, branch_counter_width: null}
    format: {snoop_rsp: null}
    shared_registers:
      - {config: 0x01b7, register: offcore 0, or: offcore 1, valid: 0x3fffffffff}
      - {config: 0x02b7, register: offcore 1, or: offcore 0, valid: 0x3fffffffff}
      - {config: 0x05d0, register: load latency, valid: 0xffff}
  cstate_module: null
  cstate_core: {type: 11}
  cstate_pkg: {type: 12}
  msr: {type: 10}
  power:
    type: 9
    driver: energy
    format: {event: "config:0-7"}
    aliases:
      energy-cores: {terms: "event=0x01", scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-pkg: {terms: "event=0x02", scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-gpu: {terms: "event=0x04", scale: 2.3283064365386962890625e-10, unit: Joules}
