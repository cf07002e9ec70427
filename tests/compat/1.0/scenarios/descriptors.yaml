# Each event takes a descriptor on each CPU: 6 x 224 = 1344.
name: running out of descriptors says how many are needed
machine: intel-sapphirerapids
set: {sockets: 2, cores: 56, descriptors: 1024}
steps:
  - stat: -a -e cycles,instructions,branches,branch-misses,cache-references,cache-misses
    expect: {fails: need 1344 descriptors}
---
name: a soft limit is raised
machine: intel-sapphirerapids
set: {sockets: 2, cores: 56, descriptors: 1024, descriptors_hard: 4096}
steps:
  - stat: -a -e cycles,instructions,branches,branch-misses,cache-references,cache-misses
    expect: {status: counted, cpus: 224}
