# TSX, where the chip and its microcode offer it.
config_mask: 0x3ff84ffff
checkpoint_counter: 2
format: {in_tx: "config:32", in_tx_cp: "config:33"}
aliases:
  cycles-ct: event=0x3c,in_tx=1,in_tx_cp=1
  cycles-t: event=0x3c,in_tx=1
  tx-abort: event=0xc9,umask=0x4
  tx-commit: event=0xc9,umask=0x2
  tx-conflict: event=0x54,umask=0x1
  tx-start: event=0xc9,umask=0x1
