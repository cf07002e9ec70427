# A client chip from Alder Lake on.
extends: parts/intel
pmus:
  power: {aliases: {energy-ram: null}}
  cstate_core: {aliases: {c1-residency: event=0x00, c7-residency: event=0x03}}
  cstate_pkg:
    aliases: {c3-residency: event=0x01, c8-residency: event=0x04, c10-residency: event=0x06}
