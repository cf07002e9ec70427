extends: parts/uncore/alderlake-client
pmus:
  uncore_arb: {constraints: [], format: {cmask: null, threshold: "config:24-29"}}
  uncore_hac_arb: {extends: parts/uncore/box, boxes: 2, counters: 2, format: {threshold: "config:24-29"}}
  uncore_hac_cbox: {extends: parts/uncore/box, boxes: 2, counters: 2, format: {threshold: "config:24-29"}}
  uncore_clock: null
  uncore_cncu: {extends: parts/uncore/clock}
  uncore_sncu: {extends: parts/uncore/clock}
