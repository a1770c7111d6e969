// A loaded code object and its kernels.
#pragma once

#include "plugins/amdgpu/agent.h"
#include "plugins/amdgpu/kernel_metadata.h"

namespace ferry::plugin::amdgpu {

struct AmdKernel final : Kernel {
  std::string Name;
  KernelMetadata Needs;
  /// The address of its descriptor.
  uint64_t Object = 0;
  /// Each thread's private memory, with a stack where the compiler could not size one.
  uint32_t PrivateBytes = 0;
};

/// The most private memory that a thread can have on every AMD GPU.
inline constexpr size_t MostPrivateBytes = 131'056;

/// \p StackBytes is for each thread of a kernel with an unbounded stack.
Expected<std::unique_ptr<Module>> loadModule(const Agent &Gpu, const Image &Code,
                                             size_t StackBytes);

} // namespace ferry::plugin::amdgpu
