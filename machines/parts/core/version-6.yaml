# A second byte of unit mask, and the eq flag.
perfmon_version: 6
config_mask: 0xff10ff84ffff
format: {umask: "config:8-15,40-47", eq: "config:36"}
