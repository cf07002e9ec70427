# An energy counter serves a whole socket, so it is opened on one CPU of each. The other cores get
# no row: "not counted" there would be wrong, and would blame the watchdog.
name: a package event has one row a socket
machine: amd-zen2
steps:
  - stat: -a --per-core -e power/energy-pkg/ sleep 1
    expect:
      status: counted
      value: 29.99..30.01
      rows: [{where: S0-D0-C0, cpus: 1}, {where: S1-D1-C0, cpus: 1}]
      warnings: []
---
name: threads that counted nothing have no row system-wide
machine: amd-zen2
set: {call_cost: 0} # so that the measuring task itself never runs
steps:
  - {fork: busy, cpu: 1}
  - {fork: asleep}
  - stat: -a --per-thread -e instructions
    expect:
      rows: [{where: busy-1001, value: 4.19e9..4.21e9}]
