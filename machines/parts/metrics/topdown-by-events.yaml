# A core has four slots a cycle. With SMT, both of its threads are taken to be busy, and get two each.
extends: parts/metrics/topdown
metrics:
  tma_retiring:
    expression: 'topdown\-slots\-retired / ((2 if #smt_on else 4) * cycles)'
  tma_bad_speculation:
    expression: >-
      (topdown\-slots\-issued - topdown\-slots\-retired) / ((2 if #smt_on else 4) * cycles) +
      int_misc.recovery_cycles / cycles
  tma_frontend_bound:
    expression: 'topdown\-fetch\-bubbles / ((2 if #smt_on else 4) * cycles)'
  tma_backend_bound:
    expression: >-
      1 - (topdown\-fetch\-bubbles + topdown\-slots\-issued) / ((2 if #smt_on else 4) * cycles) -
      int_misc.recovery_cycles / cycles
