# Scaling assumes that the time off the PMU was like the time on it. Here the program's phases are as
# long as a turn, so one event sees only the busy phase and its twin only the quiet one.
name: a phased workload makes the estimate badly wrong
machine: intel-skylake
set: {call_cost: 0}
workload:
  phases:
    - {for: 4ms, rates: {ref-cycles: 1.9e9}}
    - {for: 4ms, rates: {ref-cycles: 1e8}}
steps:
  - stat: -e ref-cycles,ref-cycles --duration 1s
    expect:
      running: 50%
      truth: 1e9
      rows:
        - {value: 1.9e9, deviation: 90%}
        - {value: 1e8, deviation: -90%}
