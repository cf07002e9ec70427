# What every x86 machine has beside its core PMU.
extends: parts/metrics/ipc
pmus:
  breakpoint: {type: 5, driver: none}
  msr:
    driver: msr
    format: {event: "config:0-63"}
    aliases:
      tsc: event=0x00
      aperf: {terms: event=0x01, recorded: false}
      mperf: {terms: event=0x02, recorded: false}
  power:
    driver: energy
    format: {event: "config:0-7"}
    aliases:
      energy-pkg: {terms: event=0x02, scale: 2.3283064365386962890625e-10, unit: Joules}
