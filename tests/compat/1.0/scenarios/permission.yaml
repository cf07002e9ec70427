name: at paranoid level 2 a user may count only user mode
machine: amd-zen2
set: {paranoid: 2}
steps:
  - {open: all, event: cycles, expect: {error: EACCES, reason: permission}}
  - {open: user, event: "cycles:u"}
  - stat: -e cycles --duration 1s
    expect:
      rows: [{event: "cycles:u", status: counted}]
      warnings: [falls back to user mode]
---
name: Debian's level 3 refuses everything
machine: amd-zen2
set: {paranoid: 3}
steps:
  - {open: clock, event: "task-clock:u", expect: {error: EACCES, reason: permission}}
