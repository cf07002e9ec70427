# A program opens every member of a group disabled, and then enables the group as a whole.
# Validation leaves disabled members out, so no open fails, however large the group.
name: twelve events count, since software events take no counter
machine: amd-zen2
set: {nmi_watchdog: false}
steps:
  - open: lead
    event: cycles:u
    attr: {disabled: true, read_format: TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING|GROUP|ID}
  - {open: instructions, event: "instructions:u", attr: {disabled: true}, group: lead}
  - {open: branches, event: "branches:u", attr: {disabled: true}, group: lead}
  - {open: branch-misses, event: "branch-misses:u", attr: {disabled: true}, group: lead}
  - {open: cache-references, event: "cache-references:u", attr: {disabled: true}, group: lead}
  - {open: cache-misses, event: "cache-misses:u", attr: {disabled: true}, group: lead}
  - {open: cpu-clock, event: "cpu-clock:u", attr: {disabled: true}, group: lead}
  - {open: task-clock, event: "task-clock:u", attr: {disabled: true}, group: lead}
  - {open: minor-faults, event: "minor-faults:u", attr: {disabled: true}, group: lead}
  - {open: major-faults, event: "major-faults:u", attr: {disabled: true}, group: lead}
  - {open: context-switches, event: "context-switches:u", attr: {disabled: true}, group: lead}
  - {open: cpu-migrations, event: "cpu-migrations:u", attr: {disabled: true}, group: lead}
  - {enable: lead, whole_group: true}
  - {run: 1s}
  - {read: lead, expect: {status: counted, running: 100%, value: 2.7e9..2.71e9}}
---
# One more hardware event makes seven, on six counters. The group is on only for the microseconds
# until that member is enabled, which is all that the two clocks see.
name: thirteen events open without an error and read zero
machine: amd-zen2
set: {nmi_watchdog: false}
steps:
  - open: lead
    event: cycles:u
    attr: {disabled: true, read_format: TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING|GROUP|ID}
  - {open: instructions, event: "instructions:u", attr: {disabled: true}, group: lead}
  - {open: branches, event: "branches:u", attr: {disabled: true}, group: lead}
  - {open: branch-misses, event: "branch-misses:u", attr: {disabled: true}, group: lead}
  - {open: cache-references, event: "cache-references:u", attr: {disabled: true}, group: lead}
  - {open: cache-misses, event: "cache-misses:u", attr: {disabled: true}, group: lead}
  - {open: cpu-clock, event: "cpu-clock:u", attr: {disabled: true}, group: lead}
  - {open: task-clock, event: "task-clock:u", attr: {disabled: true}, group: lead}
  - {open: minor-faults, event: "minor-faults:u", attr: {disabled: true}, group: lead}
  - {open: major-faults, event: "major-faults:u", attr: {disabled: true}, group: lead}
  - {open: context-switches, event: "context-switches:u", attr: {disabled: true}, group: lead}
  - {open: cpu-migrations, event: "cpu-migrations:u", attr: {disabled: true}, group: lead}
  # Meant as L1-dcache-load-misses, but with cache, operation and result OR-ed and not shifted,
  # it selects L1-icache-loads. `pmusim explain` on this file shows that.
  - {open: unshifted, attr: {type: hw_cache, config: 1, exclude_kernel: true, disabled: true}, group: lead}
  - {enable: lead, whole_group: true}
  - {run: 1s}
  - {read: lead, expect: {status: never, reason: unvalidated-group, enabled: 1s..1001ms, running: 12us}}
  - {read: cpu-clock, expect: {value: 6000}}
  - {read: minor-faults, expect: {value: 0}}
  - {read: unshifted, expect: {value: 0, running: 0}}
