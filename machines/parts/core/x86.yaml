type: 4
driver: x86
format:
  {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23", cmask: "config:24-31"}
# A cache operation that has no meaning is EINVAL. One that a CPU merely lacks is ENOENT.
generic:
  L1-icache-stores: EINVAL
  L1-icache-store-misses: EINVAL
  iTLB-stores: EINVAL
  iTLB-store-misses: EINVAL
  iTLB-prefetches: EINVAL
  iTLB-prefetch-misses: EINVAL
  branch-stores: EINVAL
  branch-store-misses: EINVAL
  branch-prefetches: EINVAL
  branch-prefetch-misses: EINVAL
