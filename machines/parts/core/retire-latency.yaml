# From Meteor Lake on, the big core's precise instructions have no weight on counter 0 or fixed 0.
constraints+:
  - {precise: 3, weighted: true, event: 0xc0, umask: 0, exact: true, counters: none}
  - {precise: 1, weighted: true, event: 0xc0, umask: 0, exact: true, counters: 1-7}
