extends: parts/uncore/mesh
pmus:
  uncore_imc_free_running:
    extends: parts/uncore/free-running
    boxes: 4
    aliases: {dclk: "event=0xff,umask=0x10"}
    per_cycle: {0x10ff: 0.5}
  uncore_iio:
    constraints+:
      - {event: 0x02..0x03, counters: 0-1}
  uncore_iio_free_running:
    aliases:
      bw_in_port0: {terms: "event=0xff,umask=0x20", scale: 3.0517578125e-5, unit: MiB}
      bw_in_port1: {terms: "event=0xff,umask=0x21", scale: 3.0517578125e-5, unit: MiB}
      bw_in_port2: {terms: "event=0xff,umask=0x22", scale: 3.0517578125e-5, unit: MiB}
      bw_in_port3: {terms: "event=0xff,umask=0x23", scale: 3.0517578125e-5, unit: MiB}
      bw_in_port4: {terms: "event=0xff,umask=0x24", scale: 3.0517578125e-5, unit: MiB}
      bw_in_port5: {terms: "event=0xff,umask=0x25", scale: 3.0517578125e-5, unit: MiB}
      bw_in_port6: {terms: "event=0xff,umask=0x26", scale: 3.0517578125e-5, unit: MiB}
      bw_in_port7: {terms: "event=0xff,umask=0x27", scale: 3.0517578125e-5, unit: MiB}
  uncore_m2pcie:
    boxes: 6
    constraints:
      - {event: 0x14, counters: 0-1}
      - {event: 0x2d, counters: 0-1}
  uncore_m3upi:
    constraints:
      - {event: 0x1c..0x1f, counters: 0}
      - {event: 0x40, counters: 0-2}
      - {event: 0x4e..0x50, counters: 0-2}
