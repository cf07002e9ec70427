# Haswell, Broadwell and Skylake, whose eight counters are split between a core's two threads.
extends: parts/core/intel
perfmon_version: 3
counters: 4
shared_registers:
  - {config: 0x01b7, register: offcore 0, or: offcore 1, valid: 0x3fffff8fff}
  - {config: 0x01bb, register: offcore 1, or: offcore 0, valid: 0x3fffff8fff}
  - {config: 0x01cd, register: load latency, valid: 0xffff}
format: {any: "config:21"}
aliases:
  topdown-fetch-bubbles: event=0x9c,umask=0x1
  topdown-slots-issued: event=0xe,umask=0x1
  topdown-slots-retired: event=0xc2,umask=0x2
  topdown-total-slots: {terms: "event=0x3c,umask=0x0,any=1", scale: 2}
generic: {L1-dcache-load-misses: 0x151}
events:
  br_inst_retired.conditional: event=0xc4,umask=0x01
  br_inst_retired.near_call: event=0xc4,umask=0x02
  br_inst_retired.not_taken: event=0xc4,umask=0x10
  br_inst_retired.near_taken: event=0xc4,umask=0x20
# With SMT a thread has two slots a cycle, and never has the core to itself (0x23c).
per_cycle:
  {0x2c2: 1.2, 0x10e: 1.28, 0x19c: 0.28, 0x400019c: 0.04, 0x23c: 0, 0x1002479: 0.1, 0x4002479: 0.06}
without_smt:
  counters: 8
  aliases:
    topdown-total-slots: {terms: "event=0x3c,umask=0x0", scale: 4}
  # A lone thread is the only one active in every bus cycle.
  per_cycle: {0x2c2: 1.6, 0x10e: 1.8, 0x19c: 0.8, 0x400019c: 0.12, 0x23c: 0.008}
