# Neoverse V1 adds the slot events of topdown, and SVE.
extends: parts/core/neoverse-n1
libpfm: null
caps: {slots: 0x00000008}
per_cycle: {0x3a: 1.5, 0x3b: 1.875, 0x3c: 0.45, 0x3d: 2.4, 0x3e: 1.6, 0x3f: 4}
aliases:
  l1d_cache_lmiss_rd: event=0x0039
  op_retired: event=0x003a
  op_spec: event=0x003b
  stall: event=0x003c
  stall_slot_backend: event=0x003d
  stall_slot_frontend: event=0x003e
  stall_slot: event=0x003f
  cnt_cycles: event=0x4004
  stall_backend_mem: event=0x4005
  l1i_cache_lmiss: event=0x4006
  l2d_cache_lmiss_rd: event=0x4009
  l3d_cache_lmiss_rd: event=0x400b
events:
  ase_inst_spec: event=0x8005
  sve_inst_spec: event=0x8006
  sve_pred_spec: event=0x8074
  sve_pred_empty_spec: event=0x8075
  sve_pred_full_spec: event=0x8076
  sve_pred_partial_spec: event=0x8077
  sve_ldff_spec: event=0x80bc
  sve_ldff_fault_spec: event=0x80bd
  fp_scale_ops_spec: event=0x80c0
  fp_fixed_ops_spec: event=0x80c1
