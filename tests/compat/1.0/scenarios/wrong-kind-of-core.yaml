# A generic event that names no PMU and no CPU goes to cpu_core. CPU 4 is an E-core.
name: a generic event reads zero while its task is on an E-core
machine: intel-alderlake
steps:
  - {migrate: 4}
  - {open: instructions, event: instructions}
  - {run: 1s}
  - {read: instructions, expect: {value: 0, enabled: 1s..1001ms, running: 0, reason: wrong-cpu}}
