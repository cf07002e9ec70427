# The two events are one event code with different values in one register.
name: events that need one register never count together
machine: intel-icelake
steps:
  - stat: -e frontend_retired.l1i_miss:D,frontend_retired.l2_miss:D --duration 1s
    expect:
      rows: [{status: counted}, {status: never, reason: shared-register}]
  - stat: -e frontend_retired.l2_miss:D,frontend_retired.l1i_miss:D --duration 1s
    expect:
      rows: [{status: counted}, {status: never, reason: shared-register}]
  - stat: -e frontend_retired.l1i_miss,frontend_retired.l2_miss --duration 1s
    expect: {running: 49%..51%, reason: shared-register}
  - {open: l1, event: frontend_retired.l1i_miss}
  - {open: l2, event: frontend_retired.l2_miss, group: l1, expect: {error: EINVAL, reason: shared-register}}
