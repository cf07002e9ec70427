# turns.yaml
name: two ref-cycles events share one counter
machine: intel-skylake
steps:
  - {open: a, event: ref-cycles}
  - {open: b, event: ref-cycles}
  - {run: 1s}
  - {read: b, expect: {running: 49%..51%, reason: constraint}}
  - {close: a}
  - {close: b}
  - stat: -e {cycles,instructions} --duration 1s
    expect: {status: counted, rows: [{value: 3e9}, {ratio: 1.39..1.41}]}
