# Enabled but never running: there is nothing to scale, and a tool that divides gets it wrong.
name: an event that never ran is not counted, and its metric has no value
machine: intel-skylake
set: {metrics.turbo: cycles / ref\-cycles}
rivals: ["ref-cycles:D"]
steps:
  - {open: starved, event: ref-cycles}
  - {run: 1s}
  - {read: starved, expect: {value: 0, enabled: 1s..1001ms, running: 0, reason: pinned}}
  - stat: -M turbo --duration 1s
    expect: {status: not counted, metrics: {turbo: nan}}
