extends: parts/core/transactions
aliases:
  el-abort: event=0xc8,umask=0x4
  el-commit: event=0xc8,umask=0x2
  el-conflict: event=0x54,umask=0x1
  el-start: event=0xc8,umask=0x1
