# The data fabric's memory channels, up to Zen 3.
pmus:
  amd_df:
    events:
      dram_channel_data_controller_0: {terms: "event=0x007,umask=0x38", per_package: true}
      dram_channel_data_controller_1: {terms: "event=0x047,umask=0x38", per_package: true}
      dram_channel_data_controller_2: {terms: "event=0x087,umask=0x38", per_package: true}
      dram_channel_data_controller_3: {terms: "event=0x0c7,umask=0x38", per_package: true}
      dram_channel_data_controller_4: {terms: "event=0x107,umask=0x38", per_package: true}
      dram_channel_data_controller_5: {terms: "event=0x147,umask=0x38", per_package: true}
      dram_channel_data_controller_6: {terms: "event=0x187,umask=0x38", per_package: true}
      dram_channel_data_controller_7: {terms: "event=0x1c7,umask=0x38", per_package: true}
metrics:
  nps1_die_to_dram:
    description: Data moved between a die and memory, over all eight channels
    expression: >-
      dram_channel_data_controller_0 + dram_channel_data_controller_1 +
      dram_channel_data_controller_2 + dram_channel_data_controller_3 +
      dram_channel_data_controller_4 + dram_channel_data_controller_5 +
      dram_channel_data_controller_6 + dram_channel_data_controller_7
    unit: 6.1e-5MiB
    constraint: NO_GROUP_EVENTS
