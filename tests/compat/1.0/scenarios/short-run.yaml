# The queue moves one group every 4 ms, so in 3 ms only the first gets a turn. Reported with
# -M TopdownL2; here the level-1 metrics, which need no tables, do the same.
name: in a short run later events never get a turn, and their metrics are nan
machine: intel-skylake
steps:
  - stat: -e branches,branch-misses,cache-references,cache-misses -M TopdownL1 --duration 3ms
    expect:
      metrics: {tma_retiring: nan, tma_bad_speculation: nan, tma_frontend_bound: nan, tma_backend_bound: nan}
---
name: the group behind a full one is not counted in a short run
machine: intel-skylake
steps:
  - stat: -e {r1c4,r2c4,r10c4,r20c4},branch-misses --duration 3ms
    expect:
      rows: [{status: counted}, {status: counted}, {status: counted}, {status: counted}, {reason: short-run}]
