# Ice Lake has twelve counters for these eleven events, but five of them can use only counters 0-3.
name: constraints, not totals, decide what fits
machine: intel-icelake
set: {nmi_watchdog: false}
steps:
  - stat: >-
      -e '{slots,instructions,cycles,ref-cycles,branch-misses,frontend_retired.l1i_miss,
      r232,r8d1,re124,r10d1,r2124}' --duration 1s
    expect:
      rows:
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {reason: member-refused}
        - {event: r2124, status: refused, reason: constraint}
