# This names no machine, so it also runs on any real one: pmusim run --backend linux
name: reset clears the count and neither time
steps:
  - {open: clock, event: "task-clock:u", attr: {disabled: true}}
  - {enable: clock}
  - {run: 100ms}
  - {disable: clock}
  - {read: clock, expect: {value: 1..1e9, enabled: 1ns..1s, running: 100%}}
  - {reset: clock}
  - {read: clock, expect: {value: 0, enabled: 1ns..1s, running: 100%}}
