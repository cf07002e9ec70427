# The memory controller of client chips up to Rocket Lake.
driver: uncore
free_running: true
recorded: false
format: {event: "config:0-7"}
aliases:
  data_reads: {terms: event=0x01, scale: 6.103515625e-5, unit: MiB}
  data_writes: {terms: event=0x02, scale: 6.103515625e-5, unit: MiB}
  gt_requests: {terms: event=0x03, scale: 6.103515625e-5, unit: MiB}
  ia_requests: {terms: event=0x04, scale: 6.103515625e-5, unit: MiB}
  io_requests: {terms: event=0x05, scale: 6.103515625e-5, unit: MiB}
per_cycle: {0x01: 0.008, 0x02: 0.004, 0x03: 0.001, 0x04: 0.0105, 0x05: 0.0005}
