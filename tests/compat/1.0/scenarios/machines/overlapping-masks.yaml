# Two constraints of AMD family 15h, on a PMU of six counters.
name: overlapping-masks
nmi_watchdog: false
pmus:
  cpu:
    driver: x86
    counters: 6
    format: {event: "config:0-7", umask: "config:8-15"}
    constraints:
      - {event: 0x00, counters: 0x09, overlap: true}
      - {event: 0x20..0x7f, counters: 0x07}
