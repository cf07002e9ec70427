# This event takes a pair of counters, and another user leaves exactly one pair free.
name: a group that fails leaves the counters as they were
machine: amd-zen2
set: {nmi_watchdog: false}
rivals: ["{cycles,cycles,cycles,cycles}:D"]
steps:
  - {open: before, event: fp_ret_sse_avx_ops.all, attr: {pinned: true}}
  - {run: 10ms}
  - {read: before, expect: {running: 100%}}
  - {close: before}

  - {open: large, event: fp_ret_sse_avx_ops.all, attr: {pinned: true, disabled: true}}
  - {open: second, event: fp_ret_sse_avx_ops.all, group: large}
  - {open: third, event: cycles, group: large}
  - {enable: large}
  - {run: 10ms}
  - {read: large, expect: {eof: true, reason: pinned}}
  - {close: third}
  - {close: second}
  - {close: large}

  - {open: after, event: fp_ret_sse_avx_ops.all, attr: {pinned: true}}
  - {run: 10ms}
  - {read: after, expect: {running: 100%}}
