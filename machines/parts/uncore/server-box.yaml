extends: parts/uncore/box
format: {thresh: "config:24-31"}
