# A server's box with a long unit mask.
extends: parts/uncore/server-box
format: {umask: "config:8-15,32-55"}
