# The expressions of the small cores hold their width, so each model gives its own.
extends: [parts/metrics/ipc, parts/metrics/topdown]
metrics:
  ipc: {expression: cpu_core@instructions@ / cpu_core@cycles@, groups: IPC, pmu: cpu_core}
  ipc_atom:
    expression: cpu_atom@instructions@ / cpu_atom@cycles@
    description: Instructions per cycle
    groups: IPC
    pmu: cpu_atom
  tma_retiring:
    {expression: cpu_core@topdown\-retiring@ / cpu_core@slots@, groups: TopdownL1;Default, pmu: cpu_core}
  tma_bad_speculation:
    {expression: cpu_core@topdown\-bad\-spec@ / cpu_core@slots@, groups: TopdownL1;Default, pmu: cpu_core}
  tma_frontend_bound:
    {expression: cpu_core@topdown\-fe\-bound@ / cpu_core@slots@, groups: TopdownL1;Default, pmu: cpu_core}
  tma_backend_bound:
    {expression: cpu_core@topdown\-be\-bound@ / cpu_core@slots@, groups: TopdownL1;Default, pmu: cpu_core}
  tma_retiring_atom:
    {description: Share of issue slots that retire useful work,
     groups: TopdownL1;Default, unit: 100%, pmu: cpu_atom}
  tma_bad_speculation_atom:
    {description: Share of issue slots that are wasted on wrong paths,
     groups: TopdownL1;Default, unit: 100%, pmu: cpu_atom}
  tma_frontend_bound_atom:
    {description: Share of issue slots that the front end leaves empty,
     groups: TopdownL1;Default, unit: 100%, pmu: cpu_atom}
  tma_backend_bound_atom:
    {description: Share of issue slots that the back end cannot take,
     groups: TopdownL1;Default, unit: 100%, pmu: cpu_atom}
