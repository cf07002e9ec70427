pmus:
  amd_l3:
    format:
      coreid: "config:42-44"
      enallslices: "config:46"
      enallcores: "config:47"
      sliceid: "config:48-50"
      threadmask: "config:56-57"
