# The events of Haswell and Broadwell, whose constraints differ.
extends: parts/core/four-wide
caps: {branches: 16}
aliases:
  topdown-recovery-bubbles: {terms: "event=0xd,umask=0x3,cmask=1,any=1", scale: 2}
generic:
  L1-icache-load-misses: 0x280
  LLC-loads: event=0xb7,umask=0x1,offcore_rsp=0x10001
  LLC-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x3fb8400001
  LLC-stores: event=0xb7,umask=0x1,offcore_rsp=0x10002
  LLC-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x3fb8400002
  dTLB-load-misses: 0x108
  dTLB-store-misses: 0x149
  iTLB-loads: 0x6085
  iTLB-load-misses: 0x185
  node-loads: event=0xb7,umask=0x1,offcore_rsp=0x1f80400001
  node-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x1fb8000001
  node-stores: event=0xb7,umask=0x1,offcore_rsp=0x1f80400002
  node-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x1fb8000002
events: {int_misc.recovery_cycles: "event=0x0d,umask=0x03,cmask=1"}
per_cycle: {0x30d: 0.05, 0x100030d: 0.05}
without_smt:
  aliases:
    topdown-recovery-bubbles: {terms: "event=0xd,umask=0x3,cmask=1", scale: 4}
