extends: parts/metrics/topdown
metrics:
  tma_retiring: {expression: 'op_retired / op_spec * (1 - stall_slot / (#slots * cpu_cycles))'}
  tma_bad_speculation:
    {expression: '(1 - op_retired / op_spec) * (1 - stall_slot / (#slots * cpu_cycles))'}
  tma_frontend_bound: {expression: 'stall_slot_frontend / (#slots * cpu_cycles)'}
  tma_backend_bound: {expression: 'stall_slot_backend / (#slots * cpu_cycles)'}
