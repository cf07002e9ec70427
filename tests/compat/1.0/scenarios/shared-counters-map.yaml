# With --bpf-counters, clients meet in a map with one entry for each distinct attr.
name: -a -ddd needs more than a map of 16 entries
machine: intel-skylake
set: {bperf.map_entries: 16}
steps:
  - stat: --bpf-counters -a -ddd sleep 1
    expect: {fails: all 16 entries are taken}
---
name: the default map holds 100 events, and says so at the 101st
machine: intel-skylake
steps:
  - stat: >-
      --bpf-counters -a
      -e r110,r111,r112,r113,r114,r115,r116,r117,r118,r119,r11a,r11b,r11c,r11d,r11e,r11f,r120
      -e r121,r122,r123,r124,r125,r126,r127,r128,r129,r12a,r12b,r12c,r12d,r12e,r12f,r130,r131
      -e r132,r133,r134,r135,r136,r137,r138,r139,r13a,r13b,r13c,r13d,r13e,r13f,r140,r141,r142
      -e r143,r144,r145,r146,r147,r148,r149,r14a,r14b,r14c,r14d,r14e,r14f,r150,r151,r152,r153
      -e r154,r155,r156,r157,r158,r159,r15a,r15b,r15c,r15d,r15e,r15f,r160,r161,r162,r163,r164
      -e r165,r166,r167,r168,r169,r16a,r16b,r16c,r16d,r16e,r16f,r170,r171,r172,r173
    expect: {status: multiplexed}
  - stat: --bpf-counters -a -e cycles
    expect: {fails: "no room for cycles in the map of shared counters: all 100 entries"}
---
# Nothing ever deletes an entry, so the limit is on the attrs ever used, not on those in use.
name: stale entries fill the map
machine: intel-skylake
set: {bperf.map_entries: 2}
steps:
  - {stat: --bpf-counters -a -e cycles, expect: {status: counted}}
  - {stat: --bpf-counters -a -e instructions, expect: {status: counted}}
  - {stat: --bpf-counters -a -e branches, expect: {fails: stale ones included}}
  - {stat: --bpf-counters -a -e cycles, expect: {status: counted}}
