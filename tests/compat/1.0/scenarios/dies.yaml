# Each die has its own energy counter, and here each draws a different power.
name: every die has its own value in every interval
machine: intel-skylake
set: {sockets: 2, dies: 2, threads: 1, call_cost: 0}
workload: # 10, 20, 30 and 40 W, in units of 2^-32 J
  - {cpus: 0, rates: {energy-pkg: 42949672960}}
  - {cpus: 1, rates: {energy-pkg: 85899345920}}
  - {cpus: 2, rates: {energy-pkg: 128849018880}}
  - {cpus: 3, rates: {energy-pkg: 171798691840}}
steps:
  - stat: -a --per-die -I 500 --interval-count 2 -e power/energy-pkg/
    expect:
      rows:
        - {where: S0-D0, value: 5}
        - {where: S0-D1, value: 10}
        - {where: S1-D2, value: 15}
        - {where: S1-D3, value: 20}
        - {where: S0-D0, value: 5}
        - {where: S0-D1, value: 10}
        - {where: S1-D2, value: 15}
        - {where: S1-D3, value: 20}
