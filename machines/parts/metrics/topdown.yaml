# The names of level 1. The parts that extend this one give the expressions.
metrics:
  tma_retiring:
    {description: Share of issue slots that retire useful work, groups: TopdownL1, unit: 100%}
  tma_bad_speculation:
    {description: Share of issue slots that are wasted on wrong paths, groups: TopdownL1, unit: 100%}
  tma_frontend_bound:
    {description: Share of issue slots that the front end leaves empty, groups: TopdownL1, unit: 100%}
  tma_backend_bound:
    {description: Share of issue slots that the back end cannot take, groups: TopdownL1, unit: 100%}
