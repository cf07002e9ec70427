name: a multiplexed event samples only while it is on a counter
machine: intel-skylake
set: {call_cost: 0}
workload: {rates: {ref-cycles: 1e9}}
steps:
  - {open: a, event: ref-cycles, attr: {sample_period: 1000000}}
  - {run: 1s}
  - {samples: a, expect: {count: 1000}}
  - {open: b, event: ref-cycles}
  - {run: 1s}
  - {samples: a, expect: {count: 500}}
---
name: an event that never gets a turn never samples, however long it waits
machine: intel-skylake
set: {call_cost: 0}
rivals: "ref-cycles:D"
steps:
  - {open: a, event: ref-cycles, attr: {sample_period: 1000000}}
  - {run: 300d}
  - {samples: a, expect: {count: 0}}
---
name: a frequency holds through phases of different rates
machine: amd-zen2
set: {call_cost: 0}
workload: {phases: [{for: 100ms, rates: {instructions: 1e9}}, {for: 100ms, rates: {instructions: 4e9}}]}
steps:
  - {open: a, event: instructions, attr: {freq: true, sample_freq: 1000}}
  - {run: 1s}
  - {samples: a, expect: {count: 990..1020}}
---
name: a counter that overflows too often stops until the next tick
machine: amd-zen2
set: {call_cost: 0}
workload: {rates: {instructions: 1e9}}
steps:
  - {open: a, event: instructions, attr: {sample_period: 1000}}
  - {run: 39ms}
  - {samples: a, expect: {count: 4010, records: {throttle: 10, unthrottle: 9}}}
  - {read: a, expect: {value: 4010000, running: 39ms}}
---
name: a new period ends the throttling
machine: amd-zen2
set: {call_cost: 0}
workload: {rates: {instructions: 1e9}}
steps:
  - {open: a, event: instructions, attr: {sample_period: 1000}}
  - {run: 1ms}
  - {samples: a, expect: {records: {throttle: 1}}}
  - {period: a, value: 100000}
  - {run: 1ms}
  - {samples: a, expect: {count: 10, records: {unthrottle: 1}}}
  - {period: a, value: 0, expect: {error: EINVAL}}
---
name: a clock samples at most every 10 microseconds
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 1}}
  - {run: 1ms}
  - {samples: a, expect: {count: 100}}
---
name: a ring that nobody empties costs nothing for a year, and counts what it lost
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 1000000, read_format: LOST}}
  - {map: a, pages: 1}
  - {run: 365d}
  - {samples: a, expect: {count: 511}}
  - {read: a, expect: {lost: 31535999489}}
---
name: REFRESH disables the event after that many overflows
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 1000000, disabled: true}}
  - {refresh: a, overflows: 2}
  - {refresh: a}
  - {run: 1s}
  - {samples: a, expect: {count: 3}}
  - {read: a, expect: {enabled: 3ms}}
  - {open: counting, event: task-clock}
  - {refresh: counting, expect: {error: EINVAL}}
  - {open: inherited, event: task-clock, attr: {sample_period: 1000000, inherit: true}, cpu: 0}
  - {refresh: inherited, expect: {error: EINVAL}}
---
name: a reset leaves what is left of the period
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 10000000}}
  - {run: 7ms}
  - {reset: a}
  - {run: 4ms}
  - {samples: a, expect: {count: 1}}
---
name: a paused ring loses what comes meanwhile
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 1000000}}
  - {pause_output: a}
  - {run: 10ms}
  - {pause_output: a, paused: false}
  - {run: 5ms}
  - {samples: a, expect: {count: 5, lost: 10}}
  - {map: a, pages: none}
  - {pause_output: a, expect: {error: EINVAL}}
---
name: SET_OUTPUT needs an unmapped event, and a mapped one of the same task and CPU
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 1000000}}
  - {open: b, event: cpu-clock, attr: {sample_period: 500000}}
  - {open: elsewhere, event: cpu-clock, attr: {sample_period: 500000}, cpu: 1}
  - {set_output: b, to: a, expect: {error: EINVAL}}
  - {map: b, pages: none}
  - {set_output: b, to: elsewhere, expect: {error: EINVAL}}
  - {set_output: b, to: a}
  - {run: 10ms}
  - {samples: a, expect: {count: 30}}
  - {set_output: b}
  - {run: 10ms}
  - {samples: a, expect: {count: 10}}
---
name: a watermark wakes the reader by bytes
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 1000000, watermark: true, wakeup_watermark: 80}}
  - {run: 10ms}
  - {poll: a, expect: {wakeup: false}}
  - {run: 1ms}
  - {poll: a, expect: {wakeup: true}}
---
name: children write to the original's ring, with records of their lives
machine: amd-zen2
set: {call_cost: 0}
steps:
  - open: a
    event: task-clock
    cpu: 0
    attr: {sample_period: 1000000, inherit: true, inherit_stat: true, task: true, comm: true}
  - {fork: child, cpu: 0}
  - {exec: child}
  - {sleep: 10ms}
  - {exit: child}
  - {samples: a, expect: {count: 10, records: {fork: 1, comm: 1, exit: 1, read: 0}}}
---
name: inherit_stat reports a child's count when an exec removes its copy
machine: amd-zen2
steps:
  - open: a
    event: task-clock
    cpu: 0
    attr: {sample_period: 1000000000, inherit: true, inherit_stat: true, remove_on_exec: true}
  # With an event that is not inherited, a real kernel cannot swap the two tasks' contexts.
  - {open: own, event: dummy}
  - {fork: child, cpu: 0}
  - {exec: child}
  - {samples: a, expect: {records: {read: 1}}}
---
name: a switch leaves two records, of another kind for a whole CPU
machine: amd-zen2
steps:
  - {open: task, event: dummy, attr: {context_switch: true, sample_period: 1}}
  - {open: cpu, event: dummy, attr: {context_switch: true, sample_period: 1}, pid: -1, cpu: 0}
  - {sleep: 1ms}
  - {samples: task, expect: {records: {switch: 2}}}
  - {samples: cpu, expect: {records: {switch_cpu_wide: 2}}}
---
name: a watermark's next wake-up is counted from the mark, and not from the record that passed it
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, attr: {sample_period: 1000000, watermark: true, wakeup_watermark: 80}}
  - {run: 20ms}
  - {poll: a, expect: {wakeup: true}}
  - {run: 1ms}
  - {poll: a, expect: {wakeup: true}}
---
name: a counter is throttled even while its samples reach nobody
machine: amd-zen2
set: {call_cost: 0}
workload: {rates: {instructions: 1e9}}
steps:
  - {open: a, event: instructions, attr: {sample_period: 1000}}
  - {map: a, pages: none}
  - {run: 1s}
  - {read: a, expect: {value: 100M..101M}}
---
name: a child samples with the period that its parent has now
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: task-clock, cpu: 0, attr: {sample_period: 1000000, inherit: true}}
  - {period: a, value: 100000}
  - {fork: child, cpu: 0}
  - {sleep: 10ms}
  - {samples: a, expect: {count: 100}}
