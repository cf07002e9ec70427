/* The simulator behind the backend interface. */
#ifndef PMUSIM_SIM_BACKEND_H
#define PMUSIM_SIM_BACKEND_H

#include "core/backend.h"

extern const struct backend_ops sim_operations;

#endif
