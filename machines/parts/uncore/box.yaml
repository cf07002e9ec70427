# The base of every Intel uncore box that no recording shows.
driver: uncore
recorded: false
counters: 4
format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23"}
