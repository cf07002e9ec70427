name: intel-skylake-noht
extends: intel-skylake
description: Intel Core, 6th generation (Skylake), SMT off
threads: 1
