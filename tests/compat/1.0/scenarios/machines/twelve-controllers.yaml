name: twelve-controllers
extends: intel-icelake-server
pmus:
  uncore_imc: {boxes: 12, type: 40}
