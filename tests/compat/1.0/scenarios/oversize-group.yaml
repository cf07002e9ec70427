# Reported on Ivy Bridge, which like Haswell has four general counters with SMT.
name: a hard group loses its fifth event and reads nothing, and a weak one takes turns
machine: intel-haswell
steps:
  - stat: -e {branches,branch-misses,cache-references,cache-misses,r151} --duration 1s
    expect:
      rows:
        - {status: never, reason: member-refused}
        - {status: never, reason: member-refused}
        - {status: never, reason: member-refused}
        - {status: never, reason: member-refused}
        - {event: r151, status: refused, reason: too-many}
  - stat: -e {branches,branch-misses,cache-references,cache-misses,r151}:W --duration 1s
    expect: {running: 79%..81%}
