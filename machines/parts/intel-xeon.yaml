# A Xeon from Ice Lake on.
extends: parts/intel
cores: 2
threads: 2
pmus:
  power: {aliases: {energy-cores: null, energy-gpu: null, energy-psys: null}}
  cstate_core: {aliases: {c1-residency: event=0x00}}
