# A guest has its host's CPU id, so the id is given here, where no search by id looks.
extends: parts/x86
cpuid: GenuineIntel-6-6A-6
cores: 2
threads: 2
pmus:
  power: {type: 8, aliases: null}
  msr:
    type: 9
    aliases: {aperf: null, mperf: null, pperf: event=0x03, smi: event=0x04}
