// Enqueuing a kernel in CUDA's syntax: its parameters are one block, with no launch environment.
#pragma once

#include "runtime/launch/grid.h"

namespace ferry {

Error launchPacked(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   std::span<const std::byte> Parameters);

} // namespace ferry
