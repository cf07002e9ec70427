pmus: {uncore_cbox: null, uncore_arb: null, uncore_imc: null}
