# An exclusive group goes on only at the front of the queue, and then keeps the PMU to itself.
name: an exclusive group and its neighbour take turns although both would fit
machine: intel-skylake
steps:
  - stat: -e {cycles,instructions}:e,branches --duration 1s
    expect: {running: 49%..51%, reason: exclusive}
