driver: uncore
free_running: true
recorded: false
format: {event: "config:0-7", umask: "config:8-15"}
