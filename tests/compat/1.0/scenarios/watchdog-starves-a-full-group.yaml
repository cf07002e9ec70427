# The kernel validates a group on an empty PMU, where the watchdog's counter looks free.
name: six events on six counters starve behind the watchdog
machine: amd-zen2
steps:
  - stat: -e {r76,rc0,rc1,rc2,rc3,rc4} --duration 1s
    expect: {status: never, reason: watchdog}
---
name: the same six count once the watchdog is off
machine: amd-zen2
set: {nmi_watchdog: false}
steps:
  - stat: -e {r76,rc0,rc1,rc2,rc3,rc4} --duration 1s
    expect: {status: counted}
