// Enqueuing a kernel that takes no launch environment.
#pragma once

#include "runtime/launch/grid.h"

namespace ferry {

Error launchPlain(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                  std::span<void *const> Parameters);
Error launchPacked(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   std::span<const std::byte> Parameters);

} // namespace ferry
