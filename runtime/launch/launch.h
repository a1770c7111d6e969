// Enqueuing a kernel.
#pragma once

#include "runtime/launch/grid.h"

namespace ferry {

/// Chooses the grid, puts the launch's own state in the first of \p Parameters, and launches.
Error launchKernel(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   std::span<void *> Parameters);

} // namespace ferry
