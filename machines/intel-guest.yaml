name: intel-guest
extends: intel-icelake
description: A KVM guest on an Ice Lake server, with four counters and no topdown
metrics: {tma_retiring: null, tma_bad_speculation: null, tma_frontend_bound: null, tma_backend_bound: null}
pmus:
  cstate_core: null
  cstate_pkg: null
  intel_bts: null
  msr: {type: 9}
  power: {type: 8, aliases: {energy-pkg: null, energy-ram: null}}
  cpu:
    counters: 4
    fixed_counters: 3
    topdown_metrics: 0
    caps: {max_precise: 0, branches: null}
    aliases: {slots: null, topdown-bad-spec: null, topdown-be-bound: null, topdown-fe-bound: null, topdown-retiring: null}
