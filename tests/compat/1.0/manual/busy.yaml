# busy.yaml
workload: {rates: {instructions: 6e9}}
rivals: [{events: "ref-cycles:D", cpus: "0"}]
