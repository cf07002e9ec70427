# The uncore boxes here were not recorded: they follow the kernel's drivers and the vendor's manuals.
name: intel-icelake-server
extends: intel-icelake
description: Intel Xeon, 3rd generation (Ice Lake), two sockets, with uncore boxes (not recorded)
sockets: 2
nodes: 2
pmus:
  uncore_imc:
    type: 13
    driver: uncore
    boxes: 8
    counters: 4
    format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23", thresh: "config:24-31"}
    aliases:
      clockticks: event=0x00,umask=0x00
      cas_count_read: {terms: "event=0x04,umask=0x0f", scale: 6.103515625e-5, unit: MiB}
      cas_count_write: {terms: "event=0x04,umask=0x30", scale: 6.103515625e-5, unit: MiB}
    events:
      unc_m_cas_count.rd: {terms: "event=0x04,umask=0x0f", per_package: true}
      unc_m_cas_count.wr: {terms: "event=0x04,umask=0x30", per_package: true}
  uncore_cha:
    type: 21
    driver: uncore
    boxes: 4
    counters: 4
    constraints:
      - {event: 0x11, counters: 0}
      - {event: 0x36, counters: 0}
    format:
      event: "config:0-7"
      umask: "config:8-15,32-57"
      edge: "config:18"
      tid_en: "config:19"
      inv: "config:23"
      thresh: "config:24-31"
      filter_tid: "config1:0-9"
    events:
      unc_cha_clockticks: {terms: "event=0x00", per_package: true}
    per_cycle: {0x00: 0.8}
