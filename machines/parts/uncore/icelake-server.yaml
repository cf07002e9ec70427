extends: parts/uncore/mesh-since-icelake
pmus:
  uncore_imc:
    aliases:
      cas_count_read: {terms: "event=0x04,umask=0x0f"}
      cas_count_write: {terms: "event=0x04,umask=0x30"}
    events:
      unc_m_cas_count.rd: {terms: "event=0x04,umask=0x0f"}
      unc_m_cas_count.wr: {terms: "event=0x04,umask=0x30"}
  uncore_imc_free_running:
    aliases:
      read: {terms: "event=0xff,umask=0x20", scale: 6.103515625e-5, unit: MiB}
      write: {terms: "event=0xff,umask=0x21", scale: 6.103515625e-5, unit: MiB}
      ddrt_read: {terms: "event=0xff,umask=0x30", scale: 6.103515625e-5, unit: MiB}
      ddrt_write: {terms: "event=0xff,umask=0x31", scale: 6.103515625e-5, unit: MiB}
  uncore_cha: {format: {umask: "config:8-15,32-57"}}
  uncore_m2m: {format: {umask: "config:8-15,32-39"}}
  uncore_m2pcie:
    constraints+:
      - {event: 0x23, counters: 0-1}
