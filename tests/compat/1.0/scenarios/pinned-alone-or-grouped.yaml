# Another user holds five of the six counters. Pinned events never take turns.
name: of two pinned events the first counts, and as a group neither does
machine: amd-zen4
set: {nmi_watchdog: false}
rivals: ["{branches,branches,branches,branches,branches}:D"]
steps:
  - stat: -a -e cycles:D,instructions:D sleep 1
    expect:
      rows: [{status: counted}, {status: never, reason: pinned}]
  - stat: -a -e {cycles,instructions}:D sleep 1
    expect: {status: never, reason: pinned}
