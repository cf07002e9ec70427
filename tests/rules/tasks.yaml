name: an ioctl reaches the copies in children
machine: amd-zen2
set: {call_cost: 0}
workload: {rates: {instructions: 1000}}
steps:
  - {open: a, event: instructions, attr: {inherit: true}}
  - {fork: child, cpu: 1}
  - {sleep: 1s}
  - {disable: a}
  - {sleep: 1s}
  - {read: a, expect: {value: 1000, enabled: 1s}}
  - {reset: a}
  - {read: a, expect: {value: 0}}
  - {enable: a}
  - {sleep: 2s}
  - {read: a, expect: {value: 2000, enabled: 3s}}
---
name: a child inherits the present state, whatever attr.disabled says
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: since_enabled, event: instructions, attr: {inherit: true, disabled: true}}
  - {open: since_disabled, event: instructions, attr: {inherit: true}}
  - {enable: since_enabled}
  - {disable: since_disabled}
  - {fork: child, cpu: 1}
  - {sleep: 1s}
  - {read: since_enabled, expect: {enabled: 1s}}
  - {read: since_disabled, expect: {enabled: 0}}
---
name: inherit_thread leaves out child processes
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: instructions, attr: {inherit: true, inherit_thread: true}}
  - {fork: process, cpu: 1}
  - {sleep: 1s}
  - {read: a, expect: {enabled: 0}}
  - {fork: thread, cpu: 2, thread: true}
  - {sleep: 1s}
  - {read: a, expect: {enabled: 1s}}
---
name: enable_on_exec works once
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {fork: child, cpu: 1}
  - {open: a, event: instructions, pid: child, attr: {disabled: true, enable_on_exec: true}}
  - {exec: child}
  - {sleep: 1s}
  - {disable: a}
  - {exec: child}
  - {sleep: 1s}
  - {read: a, expect: {enabled: 1s}}
---
name: a child that is forked after the exec has no enable_on_exec left
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {fork: child}
  - {open: a, event: instructions, pid: child, attr: {disabled: true, enable_on_exec: true, inherit: true}}
  - {exec: child}
  - {disable: a}
  - {fork: grandchild, task: child, cpu: 1}
  - {exec: grandchild}
  - {sleep: 1s}
  - {read: a, expect: {enabled: 0}}
---
name: remove_on_exec ends a task's own event for good
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {fork: child, cpu: 1}
  - {open: a, event: instructions, pid: child, attr: {remove_on_exec: true}}
  - {sleep: 1s}
  - {exec: child}
  - {enable: a}
  - {sleep: 1s}
  - {read: a, expect: {enabled: 1s}}
  - {poll: a, expect: {hangup: true}}
---
name: remove_on_exec ends a child's copy, and leaves the original
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: a, event: instructions, attr: {remove_on_exec: true, inherit: true}}
  - {fork: child, cpu: 1}
  - {run: 1s}
  - {exec: child}
  - {run: 1s}
  - {read: a, expect: {enabled: 3s}}
---
name: a reset keeps the counts of children that have exited
machine: amd-zen2
set: {call_cost: 0}
workload: {rates: {instructions: 1000}}
steps:
  - {open: a, event: instructions, attr: {inherit: true}}
  - {fork: child, cpu: 1}
  - {run: 1s}
  - {exit: child}
  - {read: a, expect: {value: 2000}}
  - {reset: a}
  - {read: a, expect: {value: 1000}}
---
name: a grandchild leaves its count with the original, even after its parent has gone
machine: amd-zen2
set: {call_cost: 0}
workload: {rates: {instructions: 1000}}
steps:
  - {open: a, event: instructions, attr: {inherit: true}}
  - {fork: child}
  - {fork: grandchild, task: child, cpu: 1}
  - {exit: child}
  - {sleep: 1s}
  - {exit: grandchild}
  - {read: a, expect: {value: 1000}}
---
name: a task's switches and moves are counted in the kernel
machine: amd-zen2
workload: {rates: {context-switches: 0, cpu-migrations: 0}}
steps:
  - {open: switches, event: context-switches}
  - {open: in_user, event: "context-switches:u"}
  - {open: moves, event: cpu-migrations}
  - {sleep: 1ms}
  - {migrate: 1}
  - {read: switches, expect: {value: 2}}
  - {read: in_user, expect: {value: 0}}
  - {read: moves, expect: {value: 1}}
---
name: a group cannot be read once it has changed since a fork, even back to what it was
machine: amd-zen2
steps:
  - {open: leader, event: cycles, attr: {inherit: true, read_format: GROUP}}
  - {fork: child}
  - {open: late, event: branches, group: leader, attr: {inherit: true}}
  - {close: late}
  - {read: leader, expect: {error: ECHILD}}
  - {exit: child}
  - {read: leader}
