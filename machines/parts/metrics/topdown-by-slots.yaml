extends: parts/metrics/topdown
metrics:
  tma_retiring:
    {expression: topdown\-retiring / slots, groups: TopdownL1;Default, needs: topdown_metrics}
  tma_bad_speculation:
    {expression: topdown\-bad\-spec / slots, groups: TopdownL1;Default, needs: topdown_metrics}
  tma_frontend_bound:
    {expression: topdown\-fe\-bound / slots, groups: TopdownL1;Default, needs: topdown_metrics}
  tma_backend_bound:
    {expression: topdown\-be\-bound / slots, groups: TopdownL1;Default, needs: topdown_metrics}
