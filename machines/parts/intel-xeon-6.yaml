# The energy driver of Linux 6.12 does not know these models.
extends: [parts/intel-xeon, parts/uncore/graniterapids-server]
pmus:
  power: null
  msr: {type: 9, aliases: {pperf: null}}
  cstate_core: {type: 10}
  cstate_pkg: {type: 11}
