# What the x86 drivers of Linux 6.12 ask of events that sample. Each was played on that kernel.
name: Haswell's shortest periods
machine: intel-haswell
steps:
  - {open: a, attr: {type: raw, config: 0x3c, sample_period: 31, disabled: true}, expect: {error: EINVAL}}
  - {open: b, attr: {type: raw, config: 0x3c, sample_period: 32, disabled: true}}
  - {open: c, attr: {type: raw, config: 0x1c0, sample_period: 127, disabled: true}, expect: {error: EINVAL}}
  - {open: d, attr: {type: raw, config: 0x1c0, sample_period: 128, disabled: true}}
  - {open: e, attr: {type: raw, config: 0x1c0, sample_freq: 1, freq: true, disabled: true}}
  - {open: f, attr: {type: hardware, config: 1, sample_period: 31, disabled: true}, expect: {error: EINVAL}}
---
name: Skylake's branch trace, transactions and registers
machine: intel-skylake
steps:
  - {open: a, event: branches, attr: {sample_period: 1, disabled: true}, expect: {error: EOPNOTSUPP}}
  - {open: b, event: "branches:up", attr: {sample_period: 1, disabled: true}, expect: {error: EOPNOTSUPP}}
  - {open: c, event: "branches:u", attr: {sample_period: 1, disabled: true}}
  - {open: d, event: "branches:u", group: c, attr: {sample_period: 1}, expect: {error: EINVAL}}
  - {open: e, event: branches, attr: {sample_period: 2, disabled: true}}
  - {open: f, attr: {type: raw, config: 0x30000003c, sample_period: 1M, disabled: true}, expect: {error: EOPNOTSUPP}}
  - {open: g, attr: {type: raw, config: 0x30000003c, sample_period: 0x7fffffff, disabled: true}}
  - {open: h, event: cycles, attr: {aux_output: true}, expect: {error: EINVAL}}
  - open: i
    event: "cycles:p"
    attr: {sample_period: 1M, sample_type: REGS_INTR, sample_regs_intr: 0x300000000}
    expect: {error: EINVAL}
  - open: j
    event: task-clock
    attr: {sample_type: REGS_INTR, sample_regs_intr: 0x300000000}
    expect: {error: EOPNOTSUPP}
---
name: Golden Cove's loads, periods and registers
machine: intel-sapphirerapids
steps:
  - {open: a, event: "cycles:ppp", attr: {sample_period: 127, disabled: true}, expect: {error: EINVAL}}
  - {open: b, event: "cycles:pp", attr: {sample_period: 127, disabled: true}}
  - {open: c, event: "cycles:p", attr: {sample_period: 1M, sample_type: REGS_INTR, sample_regs_intr: 0x300000000, disabled: true}}
  - open: d
    event: cycles
    attr: {sample_period: 1M, sample_type: REGS_INTR, sample_regs_intr: 0x300000000}
    expect: {error: EINVAL}
  - open: e
    event: "cycles:p"
    attr: {sample_period: 1M, sample_type: REGS_USER, sample_regs_user: 0x300000000}
    expect: {error: EINVAL}
  - {open: helper, event: cpu/mem-loads-aux/, attr: {disabled: true}}
  - {open: f, event: cpu/mem-loads/pp, group: helper, attr: {sample_period: 1M, sample_type: DATA_SRC}}
  - {open: g, event: cpu/mem-loads/pp, group: b, attr: {sample_period: 1M, sample_type: DATA_SRC}, expect: {error: ENODATA}}
---
name: Zen 4's branch stack
machine: amd-zen4
steps:
  - {open: a, event: cycles, attr: {sample_period: 1M, sample_type: BRANCH_STACK, branch_sample_type: COND, disabled: true}}
  - open: b
    event: cycles
    attr: {sample_period: 1M, sample_type: BRANCH_STACK, branch_sample_type: [USER, CALL_STACK]}
    expect: {error: EOPNOTSUPP}
  - open: c
    event: cycles
    attr: {sample_period: 1M, sample_type: BRANCH_STACK, branch_sample_type: [ANY, NO_FLAGS]}
    expect: {error: EOPNOTSUPP}
  - {open: d, event: branches, attr: {sample_period: 1, disabled: true}}
---
name: Zen 2 has no branch stack, even for an event that only counts
machine: amd-zen2
steps:
  - {open: a, event: cycles, attr: {sample_type: [BRANCH_STACK, READ], branch_sample_type: ANY}, expect: {error: EOPNOTSUPP}}
