metrics:
  ipc: {expression: instructions / cycles, description: Instructions per cycle}
