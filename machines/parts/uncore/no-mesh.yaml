pmus:
  uncore_cha: null
  uncore_iio: null
  uncore_iio_free_running: null
  uncore_imc: null
  uncore_imc_free_running: null
  uncore_irp: null
  uncore_m2m: null
  uncore_m2pcie: null
  uncore_m3upi: null
  uncore_pcu: null
  uncore_ubox: null
  uncore_upi: null
