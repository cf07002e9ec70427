# Skylake has one counter for ref-cycles.
name: three clients of one event take turns
machine: intel-skylake
steps:
  - {stat: "-a -e ref-cycles", background: a}
  - {stat: "-a -e ref-cycles", background: b}
  - {stat: "-a -e ref-cycles", background: c}
  - {run: 1200ms}
  - {collect: a, expect: {running: 33%..34%, reason: constraint}}
  - {collect: b, expect: {running: 33%..34%, reason: constraint}}
  - {collect: c, expect: {running: 33%..34%, reason: constraint}}
---
name: with shared counters each of them counts all the time
machine: intel-skylake
steps:
  - {stat: "--bpf-counters -a -e ref-cycles", background: a}
  - {stat: "--bpf-counters -a -e ref-cycles", background: b}
  - {stat: "--bpf-counters -a -e ref-cycles", background: c}
  - {run: 1200ms}
  - {collect: a, expect: {running: 100%}}
  - {collect: b, expect: {running: 100%}}
  - {collect: c, expect: {running: 100%}}
---
# The rate triples halfway. The first client sees 1 s at 1e9 and 0.5 s at 3e9; the second 0.5 s at
# 1e9 and 1 s at 3e9.
name: overlapping clients each get their own truth
machine: intel-skylake
set: {call_cost: 0}
workload:
  phases: [{for: 1s, rates: {cycles: 1e9}}, {rates: {cycles: 3e9}}]
steps:
  - {stat: --bpf-counters -C 1 -e cycles, background: early}
  - {run: 500ms}
  - {stat: --bpf-counters -C 1 -e cycles, background: late}
  - {run: 1s}
  - {collect: early, expect: {value: 2.5e9, truth: 2.5e9, running: 100%}}
  - {run: 500ms}
  - {collect: late, expect: {value: 3.5e9, truth: 3.5e9, running: 100%}}
