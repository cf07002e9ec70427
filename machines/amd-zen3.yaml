name: amd-zen3
extends: amd-zen2
description: AMD EPYC 7003 (Zen 3)
cpuid: AuthenticAMD-25-1-1
pmus:
  cpu: {libpfm: amd64_fam19h_zen3}
  amd_l3:
    format: {slicemask: null, coreid: "config:42-44", enallcores: "config:47", enallslices: "config:46", sliceid: "config:48-50", threadmask: "config:56-57"}
