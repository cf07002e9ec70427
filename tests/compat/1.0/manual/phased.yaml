# phased.yaml
phases:
  - {for: 4ms, rates: {ref-cycles: 1.9e9}}
  - {for: 4ms, rates: {ref-cycles: 1e8}}
