# An inherited event is copied into each child, and a child leaves its count behind when it exits.
name: children are counted only by an inherited event, from exec on
machine: amd-zen2
set: {call_cost: 0}
workload:
  - {task: main, rates: {instructions: 1M}}
  - {task: child, rates: {instructions: 100}}
steps:
  - {open: family, event: instructions, attr: {inherit: true}}
  - {open: alone, event: instructions}
  - {open: launched, event: instructions, attr: {inherit: true, disabled: true, enable_on_exec: true}}
  - {fork: child, cpu: 1}
  - {run: 1s}
  - {exec: child}
  - {run: 1s}
  - {exit: child}
  - {run: 1s}
  - {read: family, expect: {value: 3000200, enabled: 5s}}
  - {read: alone, expect: {value: 3000000, enabled: 3s}}
  - {read: launched, expect: {value: 100, enabled: 1s}}
