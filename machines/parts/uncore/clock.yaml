driver: uncore
recorded: false
counters: 1
fixed_counters: 1
format: {event: "config:0-7"}
aliases: {clockticks: event=0xff}
