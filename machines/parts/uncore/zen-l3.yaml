# The L3 filters of Zen 1 and Zen 2.
pmus:
  amd_l3: {format: {slicemask: "config:48-51", threadmask: "config:56-63"}}
