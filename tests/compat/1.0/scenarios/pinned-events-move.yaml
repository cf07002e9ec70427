# Pinning keeps an event on the PMU, not on a counter: x86 places all events anew with each group,
# the one with the fewest choices first. The watchdog keeps fixed counter 1.
name: even pinned events move
machine: intel-skylake
steps:
  - {open: cycles, event: "cycles:D", pid: -1, cpu: 0}
  - {open: instructions, event: "instructions:D", pid: -1, cpu: 0}
  - {read: cycles, expect: {counter: general 0}}
  - {open: miss1, event: cache-misses, pid: -1, cpu: 0}
  - {open: miss2, event: cache-misses, pid: -1, cpu: 0}
  - {open: miss3, event: cache-misses, pid: -1, cpu: 0}
  - {read: cycles, expect: {counter: general 3}}
  - {read: instructions, expect: {counter: fixed 0}}
  - {read: miss1, expect: {counter: general 0}}
  - {read: miss2, expect: {counter: general 1}}
  - {read: miss3, expect: {counter: general 2}}
