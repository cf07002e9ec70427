name: the members of a disabled leader gain its wait when it is closed
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: leader, event: cycles, attr: {disabled: true}}
  - {open: member, event: instructions, group: leader}
  - {run: 100ms}
  - {close: leader}
  - {read: member, expect: {enabled: 100ms, running: 0}}
---
name: a read of such a member forfeits what it had waited
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: leader, event: cycles, attr: {disabled: true}}
  - {open: member, event: instructions, group: leader}
  - {run: 100ms}
  - {read: member, expect: {enabled: 0}}
  - {run: 30ms}
  - {close: leader}
  - {read: member, expect: {enabled: 30ms}}
---
# Closing `first` leaves the counter empty until the next rotation, or the next placing.
name: a context's first event places it, even if disabled; a later disabled one does not
machine: intel-skylake
set: {call_cost: 0, nmi_watchdog: 0}
steps:
  - {fork: child, cpu: 1}
  - {open: first, event: ref-cycles, pid: -1, cpu: 1}
  - {open: second, event: ref-cycles, pid: -1, cpu: 1}
  - {open: third, event: ref-cycles, pid: -1, cpu: 1}
  - {close: first}
  - {open: later, event: branches, attr: {disabled: true}, pid: -1, cpu: 1}
  - {read: second, expect: {counter: none}}
  - {open: of_task, event: branches, attr: {disabled: true, pinned: true}, pid: child}
  - {read: second, expect: {counter: fixed 2}}
---
name: an exclusive group holds the PMU no longer once it has no hardware event on
machine: amd-zen2
set: {call_cost: 0, nmi_watchdog: 0}
steps:
  - {open: leader, event: cpu-clock, attr: {exclusive: true, pinned: true}, pid: -1, cpu: 0}
  - {open: member, event: cycles, group: leader, pid: -1, cpu: 0}
  - {open: shut_out, event: branches}
  - {read: shut_out, expect: {counter: none}}
  - {disable: member}
  - {open: other, event: instructions}
  - {run: 1s}
  - {read: other, expect: {running: 100%}}
---
name: a member on another software PMU waits until its group is placed again
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: leader, event: page-faults}
  - {open: alike, event: context-switches, group: leader}
  - {open: clock, event: task-clock, group: leader}
  - {run: 1s}
  - {read: alike, expect: {running: 1s}}
  - {read: clock, expect: {enabled: 1s, running: 0, reason: unplaced}}
  - {sleep: 1ms}
  - {run: 1s}
  - {read: clock, expect: {running: 1s}}
---
name: the members of a closed software leader go on at the next placing
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: leader, event: page-faults, attr: {disabled: true}}
  - {open: member, event: context-switches, group: leader}
  - {close: leader}
  - {run: 1s}
  - {read: member, expect: {running: 0}}
  - {open: other, event: page-faults}
  - {run: 1s}
  - {read: member, expect: {running: 1s}}
---
name: a leader on an offline CPU can be closed before its members
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: leader, event: cycles, pid: -1, cpu: 1}
  - {run: 1s}
  - {offline: 1}
  - {online: 1}
  - {open: member, event: instructions, group: leader, pid: -1, cpu: 1}
  - {close: leader}
  - {enable: member, whole_group: true}
  - {read: member, expect: {value: 0}}
---
name: a topdown metric event is in error for good once `slots` is closed
machine: intel-icelake
steps:
  - {open: slots, event: slots}
  - {open: metric, event: topdown-retiring, group: slots}
  - {run: 10ms}
  - {close: slots}
  - {enable: metric}
  - {read: metric, expect: {eof: true, reason: needs-leader}}
---
name: a software group that gains a hardware member goes back to what attr.disabled says
machine: amd-zen2
set: {call_cost: 0}
steps:
  - {open: leader, event: page-faults}
  - {open: member, event: context-switches, group: leader, attr: {disabled: true}}
  - {enable: member}
  - {run: 100ms}
  - {open: hardware, event: instructions, group: leader}
  - {run: 1s}
  - {read: member, expect: {enabled: 100ms}}
---
name: before Linux 6.2, a group with both kinds of core opens, runs on neither, and takes no more
machine: intel-alderlake
set: {kernel: 6.1}
steps:
  - {open: big, event: cpu_core/cycles/}
  - {open: small, event: cpu_atom/cycles/, group: big}
  - {open: third, event: cpu_core/branches/, group: big, expect: {error: EINVAL, reason: mixed-pmus}}
  - {run: 100ms}
  - {read: small, expect: {status: never, reason: mixed-pmus}}
