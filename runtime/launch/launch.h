// Enqueuing a kernel.
#pragma once

#include "runtime/launch/grid.h"

namespace ferry {

/// The parameters of an OpenMP kernel: its launch environment, and the region's variables.
/// It keeps its memory from one launch to the next.
class KernelParameters {
public:
  void clear() {
    All.resize(1);
    AllowsFastAtomics = true;
  }
  void addVariable(uintptr_t Value) { All.push_back(reinterpret_cast<void *>(Value)); }
  size_t variables() const { return All.size() - 1; }
  /// Gives them as the kernel takes them. Only clear() may follow.
  std::span<void *const> finish(void *Environment, KernelConvention Convention, bool IsForHost) {
    All.front() = Environment;
    return Convention == KernelConvention::EnvironmentFirst ? All
                                                            : putEnvironmentLast(All, IsForHost);
  }

  /// The kernel's AtomicParameters all point into memory that takes fast atomics.
  bool AllowsFastAtomics = true;

private:
  std::vector<void *> All{nullptr};
};

/// Gets the device memory that the stream's next launch, which is to be this one, needs.
Error reserveLaunchState(Stream &On, const Kernel &Code, const LaunchRequest &Asked);
/// Chooses the grid, gives \p Parameters the launch's own environment, and launches.
Error launchKernel(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   KernelParameters &Parameters);

} // namespace ferry
