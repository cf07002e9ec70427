# The masks are 0x09, 0x07, 0x07 and 0x07, so only counters 3, 0, 1, 2 will do. The first event has
# the fewest choices and takes counter 0; the kernel goes back on that only for an "overlap" mask.
name: the kernel backtracks for a constraint marked as overlapping
machine: machines/overlapping-masks.yaml
steps:
  - {open: a, event: r100}
  - {open: b, event: r20, group: a}
  - {open: c, event: r21, group: a}
  - {open: d, event: r22, group: a}
  - {read: a, expect: {counter: 3}}
  - {read: b, expect: {counter: 0}}
  - {read: c, expect: {counter: 1}}
  - {read: d, expect: {counter: 2}}
---
name: without the mark, greedy placement misses a placement that exists
machine: machines/overlapping-masks.yaml
set: {cpu.constraints: [{event: 0x00, counters: 0x09}, {event: 0x20..0x7f, counters: 0x07}]}
steps:
  - {open: a, event: r100}
  - {open: b, event: r20, group: a}
  - {open: c, event: r21, group: a}
  - {open: d, event: r22, group: a, expect: {error: EINVAL, reason: constraint}}
