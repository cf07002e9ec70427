# The boxes of every Xeon from Skylake-SP on. A real chip has a CHA for each core.
extends: parts/uncore/server-memory
pmus:
  uncore_cha:
    extends: parts/uncore/server-box
    boxes: 4
    constraints:
      - {event: 0x11, counters: 0}
      - {event: 0x36, counters: 0}
    format: {tid_en: "config:19", filter_tid: "config1:0-9"}
    events:
      unc_cha_clockticks: {terms: event=0x00, per_package: true}
    per_cycle: {0x00: 0.8}
  uncore_iio:
    extends: parts/uncore/server-box
    boxes: 6
    constraints:
      - {event: 0x83, counters: 0-1}
      - {event: 0x88, counters: 2-3}
      - {event: 0xc0, counters: 2-3}
      - {event: 0xc5, counters: 2-3}
      - {event: 0xd5, counters: 2-3}
    format: {thresh: "config:24-35", ch_mask: "config:36-47", fc_mask: "config:48-50"}
  uncore_iio_free_running:
    extends: parts/uncore/free-running
    boxes: 2
    aliases: {ioclk: "event=0xff,umask=0x10"}
    per_cycle: {0x10ff: 0.3}
  uncore_irp: {extends: parts/uncore/server-box, boxes: 2, counters: 2}
  uncore_m2m: {extends: parts/uncore/server-box, boxes: 2}
  uncore_m2pcie: {extends: parts/uncore/server-box, boxes: 4}
  uncore_upi: {extends: parts/uncore/wide-box, boxes: 3, per_cycle: {0x01: 0.45}}
  uncore_m3upi: {extends: parts/uncore/server-box, boxes: 3}
  uncore_pcu: {extends: parts/uncore/server-box, per_cycle: {0x00: 0.3, 0x01: 0.3}}
  uncore_ubox:
    {extends: parts/uncore/server-box, counters: 2, fixed_counters: 1, format: {thresh: "config:24-28"}}
