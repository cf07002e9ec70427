extends: parts/uncore/box
counters: 2
format: {cmask: "config:24-28"}
