# Before Sapphire Rapids, only fixed counter 2 can count ref-cycles.
name: two ref-cycles events take turns while other counters are free
machine: intel-skylake
steps:
  - stat: -a -e ref-cycles,ref-cycles sleep 1
    expect: {running: 49%..51%, reason: constraint}
---
name: a group that can never run blocks the one behind it
machine: intel-skylake
steps:
  - stat: -C 1 -e ref-cycles:D,ref-cycles,cycles sleep 1
    expect:
      rows:
        - {status: counted}
        - {status: never, reason: pinned}
        - {running: 49%..51%, reason: blocked}
