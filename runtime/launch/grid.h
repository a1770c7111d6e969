// How many teams and threads a kernel gets.
#pragma once

#include "runtime/image/kernel_convention.h"
#include "runtime/launch/loaded_image.h"
#include "support/settings.h"

namespace ferry {

/// What the construct asks for. A zero leaves the choice to the runtime.
struct LaunchRequest {
  std::array<uint32_t, 3> Teams{};
  std::array<uint32_t, 3> Threads{};
  /// Iterations of the distributed loop.
  uint64_t TripCount = 0;
  uint32_t DynamicSharedBytes = 0;
  bool AvoidsCallersThread = false, IsOnWorker = false;
  KernelConvention Convention = KernelConvention::EnvironmentFirst;
};

plugin::Grid chooseGrid(const Kernel &Code, const LaunchRequest &Asked,
                        const plugin::DeviceInfo &Gpu, const Settings &Chosen);

} // namespace ferry
