# The column beside a socket says how many counters were added up: here, boxes and not CPUs.
name: twelve memory controllers merge into one row a socket
machine: machines/twelve-controllers.yaml
workload:
  rates: {unc_m_cas_count.rd: 1M}
steps:
  - stat: -a --per-socket -e unc_m_cas_count.rd sleep 1
    expect:
      cpus: 12
      value: 12e6..12.001e6
      rows: [{where: S0}, {where: S1}]
