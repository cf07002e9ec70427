# How kernels differ in placing and rotating. Each rule has a scenario with it and one without.
name: with pinned_failure_ends_pass
machine: intel-skylake
set: {kernel: "5.7", nmi_watchdog: false}
steps:
  - {migrate: 1}
  - {open: first, event: "ref-cycles:D", cpu: 0}
  - {open: second, event: "ref-cycles:D", cpu: 0}
  - {open: third, event: "instructions:D", cpu: 0}
  - {migrate: 0}
  - {run: 100ms}
  - {read: second, expect: {eof: true}}
  - {read: third, expect: {eof: true}}
---
name: without pinned_failure_ends_pass
machine: intel-skylake
set: {kernel: "5.6", nmi_watchdog: false}
steps:
  - {migrate: 1}
  - {open: first, event: "ref-cycles:D", cpu: 0}
  - {open: second, event: "ref-cycles:D", cpu: 0}
  - {open: third, event: "instructions:D", cpu: 0}
  - {migrate: 0}
  - {run: 100ms}
  - {read: second, expect: {eof: true}}
  - {read: third, expect: {running: 99%..100%}}
---
name: with exclusive_ends_pass
machine: amd-zen2
set: {kernel: "5.7", nmi_watchdog: false}
steps:
  - {open: first, event: cycles}
  - {open: alone, event: "branches:e"}
  - {open: last, event: instructions}
  - {run: 1ms}
  - {read: last, expect: {running: 0%}}
---
name: without exclusive_ends_pass
machine: amd-zen2
set: {kernel: "5.6", nmi_watchdog: false}
steps:
  - {open: first, event: cycles}
  - {open: alone, event: "branches:e"}
  - {open: last, event: instructions}
  - {run: 1ms}
  - {read: last, expect: {running: 100%}}
---
name: with exclusive_starts_timer
machine: amd-zen2
set: {kernel: "5.9.9", nmi_watchdog: false}
steps:
  - {open: first, event: cycles}
  - {open: alone, event: "branches:e"}
  - {run: 1s}
  - {read: alone, expect: {running: 49%..51%}}
---
name: without exclusive_starts_timer
machine: amd-zen2
set: {kernel: "5.9.8", nmi_watchdog: false}
steps:
  - {open: first, event: cycles}
  - {open: alone, event: "branches:e"}
  - {run: 1s}
  - {read: alone, expect: {running: 0%}}
---
name: with exclusive_own_pass
machine: amd-zen2
set: {kernel: "5.10"}
steps:
  - {open: alone, event: "branches:e"}
  - {run: 1s}
  - {read: alone, expect: {running: 100%}}
---
name: without exclusive_own_pass
machine: amd-zen2
set: {kernel: "5.9.9"}
steps:
  - {open: alone, event: "branches:e"}
  - {run: 1s}
  - {read: alone, expect: {running: 0%}}
---
name: with queue_per_pmu
machine: intel-skylake
set: {kernel: "6.2"}
steps:
  - {migrate: 1}
  - {open: elsewhere, event: instructions, cpu: 0}
  - {open: holder, event: "ref-cycles:D", pid: -1, cpu: 1}
  - {open: starved, event: ref-cycles, cpu: 1}
  - {open: behind, event: branches, cpu: 1}
  - {run: 1s}
  - {read: behind, expect: {running: 49%..51%}}
---
name: without queue_per_pmu
machine: intel-skylake
set: {kernel: "6.1"}
steps:
  - {migrate: 1}
  - {open: elsewhere, event: instructions, cpu: 0}
  - {open: holder, event: "ref-cycles:D", pid: -1, cpu: 1}
  - {open: starved, event: ref-cycles, cpu: 1}
  - {open: behind, event: branches, cpu: 1}
  - {run: 1s}
  - {read: behind, expect: {running: 0%}}
---
name: with resched_one_pmu
machine: amd-zen2
set: {kernel: "6.12"}
steps:
  - {open: leader, event: cycles, attr: {disabled: true}}
  - {open: orphan, event: instructions, group: leader}
  - {close: leader}
  - {open: clock, event: task-clock}
  - {run: 1s}
  - {read: orphan, expect: {running: 0%..1%}}
---
name: without resched_one_pmu
machine: amd-zen2
set: {kernel: "6.11"}
steps:
  - {open: leader, event: cycles, attr: {disabled: true}}
  - {open: orphan, event: instructions, group: leader}
  - {close: leader}
  - {open: clock, event: task-clock}
  - {run: 1s}
  - {read: orphan, expect: {running: 99%..100%}}
---
name: with cgroup_switch_spares_pmus
machine: amd-zen2
set: {kernel: "6.5.12"}
steps:
  - {open: clock, event: cpu-clock, cgroup: /web, cpu: 0}
  - {open: leader, event: cycles, pid: -1, cpu: 0, attr: {disabled: true}}
  - {open: orphan, event: instructions, pid: -1, cpu: 0, group: leader}
  - {close: leader}
  - {join: /web}
  - {run: 1s}
  - {read: orphan, expect: {running: 0%..1%}}
---
name: without cgroup_switch_spares_pmus
machine: amd-zen2
set: {kernel: "6.5.11"}
steps:
  - {open: clock, event: cpu-clock, cgroup: /web, cpu: 0}
  - {open: leader, event: cycles, pid: -1, cpu: 0, attr: {disabled: true}}
  - {open: orphan, event: instructions, pid: -1, cpu: 0, group: leader}
  - {close: leader}
  - {join: /web}
  - {run: 1s}
  - {read: orphan, expect: {running: 99%..100%}}
---
name: with pinned_error_wakes_poll
machine: intel-skylake
set: {kernel: "6.15"}
steps:
  - {open: evicted, event: "ref-cycles:D", attr: {sample_period: 1e12}}
  - {open: holder, event: "ref-cycles:D", pid: -1, cpu: 0}
  - {poll: evicted, expect: {in_error: true}}
---
name: without pinned_error_wakes_poll
machine: intel-skylake
set: {kernel: "6.14"}
steps:
  - {open: evicted, event: "ref-cycles:D", attr: {sample_period: 1e12}}
  - {open: holder, event: "ref-cycles:D", pid: -1, cpu: 0}
  - {poll: evicted, expect: {in_error: false}}
