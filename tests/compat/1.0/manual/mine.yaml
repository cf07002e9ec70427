# mine.yaml
extends: intel-skylake
metrics:
  miss_rate:
    expression: d_ratio(branch\-misses, branches)
    unit: 100%
    threshold: miss_rate > 0.05
    groups: Branches
