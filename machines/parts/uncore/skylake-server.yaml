extends: parts/uncore/mesh
pmus:
  uncore_imc: {boxes: 6}
  uncore_cha:
    # A box has one filter, so events that read the same fields of it must agree on them.
    shared_registers:
      - {config: 0x0334, register: state filter, bits: 0x7fe0000}
      - {config: 0x0534, register: state filter, bits: 0x7fe0000}
      - {config: 0x0934, register: state filter, bits: 0x7fe0000}
      - {config: 0x1134, register: state filter, bits: 0x7fe0000}
      - {config: 0x3134, register: state filter, bits: 0x7fe0000}
      - {config: 0x9134, register: state filter, bits: 0x7fe0000}
      - {event: 0x35, register: opcode filter, bits: 0xdffffe3b00000000}
      - {event: 0x36, register: opcode filter, bits: 0xdffffe3b00000000}
      - {event: 0x38, register: source filter, bits: 0x1fff}
    format:
      filter_tid: "config1:0-8"
      filter_state: "config1:17-26"
      filter_rem: "config1:32"
      filter_loc: "config1:33"
      filter_all_op: "config1:35"
      filter_nm: "config1:36"
      filter_not_nm: "config1:37"
      filter_opc0: "config1:41-50"
      filter_opc1: "config1:51-60"
      filter_nc: "config1:62"
      filter_isoc: "config1:63"
  uncore_iio:
    constraints+:
      - {event: 0x95, counters: 2-3}
      - {event: 0xd4, counters: 2-3}
    format: {ch_mask: "config:36-43", fc_mask: "config:44-46"}
  uncore_iio_free_running:
    aliases:
      bw_in_port0: {terms: "event=0xff,umask=0x20", scale: 3.814697266e-6, unit: MiB}
      bw_in_port1: {terms: "event=0xff,umask=0x21", scale: 3.814697266e-6, unit: MiB}
      bw_in_port2: {terms: "event=0xff,umask=0x22", scale: 3.814697266e-6, unit: MiB}
      bw_in_port3: {terms: "event=0xff,umask=0x23", scale: 3.814697266e-6, unit: MiB}
      bw_out_port0: {terms: "event=0xff,umask=0x24", scale: 3.814697266e-6, unit: MiB}
      bw_out_port1: {terms: "event=0xff,umask=0x25", scale: 3.814697266e-6, unit: MiB}
      bw_out_port2: {terms: "event=0xff,umask=0x26", scale: 3.814697266e-6, unit: MiB}
      bw_out_port3: {terms: "event=0xff,umask=0x27", scale: 3.814697266e-6, unit: MiB}
      util_in_port0: event=0xff,umask=0x30
      util_in_port1: event=0xff,umask=0x32
      util_in_port2: event=0xff,umask=0x34
      util_in_port3: event=0xff,umask=0x36
      util_out_port0: event=0xff,umask=0x31
      util_out_port1: event=0xff,umask=0x33
      util_out_port2: event=0xff,umask=0x35
      util_out_port3: event=0xff,umask=0x37
  uncore_m2pcie:
    constraints:
      - {event: 0x23, counters: 0-1}
  uncore_upi: {format: {umask: "config:8-15,32-43,45-55"}}
  uncore_m3upi:
    counters: 3
    constraints:
      - {event: 0x1d..0x1e, counters: 0}
  uncore_pcu:
    format:
      occ_invert: "config:30"
      occ_edge_det: "config:31"
      filter_band0: "config1:0-7"
      filter_band1: "config1:8-15"
      filter_band2: "config1:16-23"
      filter_band3: "config1:24-31"
