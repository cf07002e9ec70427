# The big core of Meteor Lake, and the core of Granite Rapids.
extends: parts/core/golden-cove
shared_registers:
  - {config: 0x012a, register: offcore 0, or: offcore 1, valid: 0x3fffffffff}
  - {config: 0x012b, register: offcore 1, or: offcore 0, valid: 0x3fffffffff}
  - {config: 0x01cd, register: load latency, valid: 0xffff}
  - {config: 0x02c6, register: frontend, valid: 0x9}
  - {config: 0x03c6, register: frontend, valid: 0x7fff1f}
  - {config: 0x40ad, register: frontend, valid: 0x7}
  - {config: 0x04c2, register: frontend, valid: 0x8}
aliases: {mem-loads-aux: null}
events:
  frontend_retired.l1i_miss: event=0xc6,umask=0x03,frontend=0x12
  frontend_retired.l2_miss: event=0xc6,umask=0x03,frontend=0x13
