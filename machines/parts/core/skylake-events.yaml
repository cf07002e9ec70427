# The cache events of Skylake, which Ice Lake keeps.
format: {frontend: "config1:0-23"}
generic:
  L1-dcache-load-misses: 0x151
  L1-icache-load-misses: 0x283
  LLC-loads: event=0xb7,umask=0x1,offcore_rsp=0x3fc0010001
  LLC-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x3ffc020001
  LLC-stores: event=0xb7,umask=0x1,offcore_rsp=0x3fc0010002
  LLC-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x3ffc020002
  dTLB-load-misses: 0xe08
  dTLB-store-misses: 0xe49
  iTLB-load-misses: 0xe85
  node-loads: event=0xb7,umask=0x1,offcore_rsp=0x1fc4000001
  node-load-misses: event=0xb7,umask=0x1,offcore_rsp=0x1ff8000001
  node-stores: event=0xb7,umask=0x1,offcore_rsp=0x1fc4000002
  node-store-misses: event=0xb7,umask=0x1,offcore_rsp=0x1ff8000002
events:
  frontend_retired.l1i_miss: event=0xc6,umask=0x01,frontend=0x12
  frontend_retired.l2_miss: event=0xc6,umask=0x01,frontend=0x13
per_cycle: {0x104010d: 0.0062, 0x10401c3: 0.0003}
