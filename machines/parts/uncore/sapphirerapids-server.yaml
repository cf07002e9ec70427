# The chip tells the driver how many boxes and counters it has; these are Intel's published sizes.
extends: parts/uncore/mesh-since-icelake
pmus:
  uncore_imc:
    format: {umask: "config:8-15,32-55"}
    aliases:
      clockticks: event=0x01,umask=0x00
      cas_count_read: {terms: "event=0x05,umask=0xcf"}
      cas_count_write: {terms: "event=0x05,umask=0xf0"}
    events:
      unc_m_cas_count.rd: {terms: "event=0x05,umask=0xcf"}
      unc_m_cas_count.wr: {terms: "event=0x05,umask=0xf0"}
    per_cycle: {0x01: 0.5}
  uncore_imc_free_running:
    aliases: {rpq_cycles: "event=0xff,umask=0x20", wpq_cycles: "event=0xff,umask=0x21"}
  uncore_cha:
    shared_registers:
      - {config_bits: 0x10000, register: thread filter, bits: 0x3ff}
    format: {umask: "config:8-15,32-63", tid_en: "config:16"}
    events:
      unc_cha_clockticks: {terms: event=0x01}
    per_cycle: {0x01: 0.8}
  uncore_iio_free_running:
    events:
      bw_out_port0: event=0xff,umask=0x30
      bw_out_port1: event=0xff,umask=0x31
      bw_out_port2: event=0xff,umask=0x32
      bw_out_port3: event=0xff,umask=0x33
      bw_out_port4: event=0xff,umask=0x34
      bw_out_port5: event=0xff,umask=0x35
      bw_out_port6: event=0xff,umask=0x36
      bw_out_port7: event=0xff,umask=0x37
  uncore_irp: {format: {umask: "config:8-15,32-55"}}
  uncore_m2m: {format: {umask: "config:8-15,32-55"}}
  uncore_m2pcie: {format: {umask: "config:8-15,32-55"}}
  uncore_m3upi: {format: {umask: "config:8-15,32-55"}}
  uncore_ubox: null
