# Neoverse N2 and V2 have the same events, and general counters of 64 bits.
extends: parts/core/neoverse-v1
libpfm: arm_n2
long_counters: true
aliases:
  trb_wrap: event=0x400c
  trcextout0: event=0x4010
  trcextout1: event=0x4011
  trcextout2: event=0x4012
  trcextout3: event=0x4013
  cti_trigout4: event=0x4018
  cti_trigout5: event=0x4019
  cti_trigout6: event=0x401a
  cti_trigout7: event=0x401b
  ldst_align_lat: event=0x4020
  ld_align_lat: event=0x4021
  st_align_lat: event=0x4022
  mem_access_checked: event=0x4024
  mem_access_checked_rd: event=0x4025
  mem_access_checked_wr: event=0x4026
events:
  fp_hp_spec: event=0x8014
  fp_sp_spec: event=0x8018
  fp_dp_spec: event=0x801c
  sve_pred_not_full_spec: event=0x8079
  ase_sve_int8_spec: event=0x80e3
  ase_sve_int16_spec: event=0x80e7
  ase_sve_int32_spec: event=0x80eb
  ase_sve_int64_spec: event=0x80ef
