# With SMT, Skylake has four general counters, and the watchdog sits on the fixed one for cycles.
# A weak group is split only if the kernel refuses it, so a larger one does better than a smaller.
name: a weak group that passes validation starves, and a larger one splits and counts
machine: intel-skylake
steps:
  # r2c4, r20c4, r10c4 and r1c4 are four kinds of BR_INST_RETIRED.
  - stat: -a -e r2c4,r20c4,r10c4,r1c4,cycles sleep 1
    expect: {running: 79%..81%, reason: watchdog}
  - stat: -a -e {r2c4,r20c4,r10c4,r1c4,cycles} sleep 1
    expect: {status: never, reason: watchdog}
  - stat: -a -e {r2c4,r20c4,r10c4,r1c4,cycles}:W sleep 1
    expect: {status: never, reason: watchdog}
  - stat: -a -e {r2c4,r20c4,r10c4,r1c4,cycles,cycles}:W sleep 1
    expect: {running: 66%..67.5%, reason: too-many}
  - stat: -a -e {r2c4,r20c4,r10c4,cycles}:W sleep 1
    expect: {running: 100%}
