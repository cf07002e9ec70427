# Turns a Haswell or Broadwell into its Xeon. Of the uncore, only the memory channels are modelled.
extends: [parts/uncore/no-client, parts/uncore/server-memory]
recorded: false
pmus:
  power: {aliases: {energy-cores: null, energy-gpu: null}}
