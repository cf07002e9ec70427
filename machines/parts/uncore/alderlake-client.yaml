extends: parts/uncore/tigerlake-client
pmus:
  uncore_cbox: {format: {cmask: null, threshold: "config:24-29"}}
  uncore_arb: {boxes: 2}
  uncore_imc:
    extends: parts/uncore/box
    boxes: 2
    counters: 5
    format: {umask: null, inv: null, chmask: "config:8-11"}
