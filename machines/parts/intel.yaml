# An Intel machine without its core PMU and uncore. A model removes the energy domains that it lacks.
extends: parts/x86
pmus:
  intel_bts: {type: 8, driver: none}
  power:
    type: 9
    scope: die
    aliases:
      energy-cores: {terms: event=0x01, scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-ram: {terms: event=0x03, scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-gpu: {terms: event=0x04, scale: 2.3283064365386962890625e-10, unit: Joules}
      energy-psys: {terms: event=0x05, scale: 2.3283064365386962890625e-10, unit: Joules}
  msr:
    type: 10
    aliases: {pperf: event=0x03, smi: event=0x04}
  cstate_core:
    type: 11
    driver: residency
    scope: core
    format: {event: "config:0-63"}
    aliases: {c6-residency: event=0x02}
  cstate_pkg:
    type: 12
    driver: residency
    scope: die
    format: {event: "config:0-63"}
    aliases: {c2-residency: event=0x00, c6-residency: event=0x02}
