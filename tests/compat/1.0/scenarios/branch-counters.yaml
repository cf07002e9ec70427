# Each branch entry gets a word of 2-bit counts, one for each member that asks, in group order.
# Between two branches there are 2 loads, 5 instructions (too many for 2 bits) and 0 or 1 misses.
name: events are logged in each branch entry, and saturate at 3
machine: intel-sierraforest
workload:
  rates: {branches: 1e9, L1-dcache-loads: 2e9, instructions: 5e9, branch-misses: 1e8}
steps:
  - open: lead
    event: branches
    attr: {sample_period: 1M, sample_type: IP|BRANCH_STACK, branch_sample_type: ANY|HW_INDEX}
  - {open: loads, event: L1-dcache-loads, group: lead, attr: {sample_type: BRANCH_STACK, branch_sample_type: COUNTERS}}
  - {open: plain, event: cycles, group: lead}
  - {open: instructions, event: instructions, group: lead, attr: {sample_type: BRANCH_STACK, branch_sample_type: COUNTERS}}
  - {open: misses, event: branch-misses, group: lead, attr: {sample_type: BRANCH_STACK, branch_sample_type: COUNTERS}}
  - {run: 100ms}
  - samples: lead
    expect:
      count: 100
      branches: 32
      branch_counts: {loads: 2, instructions: 3, misses: 0..1}
      saturated: [instructions]
  # An event that logs loses its fixed counter.
  - {read: instructions, expect: {counter: general 1}}
---
name: branch counters need a leader that samples branches
machine: intel-sierraforest
steps:
  - {open: lead, event: cycles}
  - open: logged
    event: branch-misses
    group: lead
    attr: {sample_type: BRANCH_STACK, branch_sample_type: COUNTERS}
    expect: {error: EINVAL, reason: needs-leader}
