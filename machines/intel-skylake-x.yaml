name: intel-skylake-x
extends: intel-skylake
description: Intel Xeon, 1st generation (Skylake-SP)
cpuid: GenuineIntel-6-55-4
pmus:
  cpu: {libpfm: skx}
  uncore_cbox: null
  uncore_arb: null
  cstate_core: {type: 11}
  cstate_pkg: {type: 12}
  power: {aliases: {energy-cores: null, energy-gpu: null, energy-psys: null}}
