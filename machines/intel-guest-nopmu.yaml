name: intel-guest-nopmu
extends: intel-guest
description: A KVM guest on an Ice Lake server, with no PMU
metrics: {ipc: null}
pmus: {cpu: null}
