# The fourth fixed counter, and the level-1 metrics that are read from it.
fixed_counters: 4
constraints+:
  - {event: 0x00, umask: 4, exact: true, fixed: 3}
with_rule:
  topdown_metrics:
    topdown_metrics: 4
    aliases:
      slots: event=0x00,umask=0x4
      topdown-retiring: event=0x00,umask=0x80
      topdown-bad-spec: event=0x00,umask=0x81
      topdown-fe-bound: event=0x00,umask=0x82
      topdown-be-bound: event=0x00,umask=0x83
