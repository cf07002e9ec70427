# nps1_die_to_dram is the sum of eight data-fabric events, and that PMU has four counters.
# At a million a second each, two sockets give 16e6 x 6.1e-5 = 976 MiB.
name: a weak group never falls back on a driver that does not validate
machine: amd-zen2
set: {amd_df.validates_groups: false, metrics.nps1_die_to_dram.constraint: GROUP_EVENTS}
workload:
  rates:
    dram_channel_data_controller_0: 1M
    dram_channel_data_controller_1: 1M
    dram_channel_data_controller_2: 1M
    dram_channel_data_controller_3: 1M
    dram_channel_data_controller_4: 1M
    dram_channel_data_controller_5: 1M
    dram_channel_data_controller_6: 1M
    dram_channel_data_controller_7: 1M
steps:
  - stat: -a -M nps1_die_to_dram sleep 1
    expect: {status: never, reason: unvalidated-group, metrics: {nps1_die_to_dram: nan}}
---
name: a driver that validates refuses the fifth event, and perf splits the group
machine: amd-zen2
set: {metrics.nps1_die_to_dram.constraint: GROUP_EVENTS}
workload:
  rates:
    dram_channel_data_controller_0: 1M
    dram_channel_data_controller_1: 1M
    dram_channel_data_controller_2: 1M
    dram_channel_data_controller_3: 1M
    dram_channel_data_controller_4: 1M
    dram_channel_data_controller_5: 1M
    dram_channel_data_controller_6: 1M
    dram_channel_data_controller_7: 1M
steps:
  - stat: -a -M nps1_die_to_dram sleep 1
    expect: {running: 49%..51%, metrics: {nps1_die_to_dram: 975..978}}
---
name: NO_GROUP_EVENTS or --metric-no-group avoids the group
machine: amd-zen2
set: {amd_df.validates_groups: false, metrics.nps1_die_to_dram.constraint: NO_GROUP_EVENTS}
workload:
  rates:
    dram_channel_data_controller_0: 1M
    dram_channel_data_controller_1: 1M
    dram_channel_data_controller_2: 1M
    dram_channel_data_controller_3: 1M
    dram_channel_data_controller_4: 1M
    dram_channel_data_controller_5: 1M
    dram_channel_data_controller_6: 1M
    dram_channel_data_controller_7: 1M
steps:
  - stat: -a -M nps1_die_to_dram sleep 1
    expect: {running: 49%..51%, metrics: {nps1_die_to_dram: 975..978}}
  - stat: -a -M nps1_die_to_dram --metric-no-group sleep 1
    expect: {running: 49%..51%, metrics: {nps1_die_to_dram: 975..978}}
