# Kernel instructions are divided by kernel cycles, and user instructions by user cycles.
name: ratios pair like with like
machine: amd-zen2
workload:
  rates: {"cycles:k": 531718, "cycles:u": 203895, "instructions:k": 338151, "instructions:u": 105961}
steps:
  - stat: -e cycles:k,cycles:u,instructions:k,instructions:u --duration 1s
    expect:
      rows:
        - {value: 531718}
        - {value: 203895}
        - {value: 338151, ratio: 0.635..0.645}
        - {value: 105961, ratio: 0.515..0.525}
