// A loaded cubin and its kernels.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <ferry/plugin.h>

#include <mutex>

namespace ferry::plugin::cuda {

class CudaKernel final : public Kernel {
public:
  CudaKernel(const Context &In, CUfunction Function, uint32_t DynamicSharedLimit)
      : Function(Function), In(In), DynamicSharedLimit(DynamicSharedLimit) {}

  /// Opts in to more than the default amount of shared memory, where \p Bytes needs that.
  Error allowDynamicShared(uint32_t Bytes) {
    if (Bytes <= DynamicSharedLimit.load(std::memory_order_acquire)) [[likely]]
      return {};
    return raiseDynamicShared(Bytes);
  }

  CUfunction const Function;
  /// Up to the end of the last parameter; empty where the driver does not say.
  std::optional<size_t> ParameterBytes;

private:
  Error raiseDynamicShared(uint32_t Bytes);

  const Context &In;
  /// Every thread's launches share the limit, so it only rises, under the mutex.
  std::atomic<uint32_t> DynamicSharedLimit;
  std::mutex LimitMutex;
};

Expected<std::unique_ptr<Module>> loadModule(const Context &In, const DeviceInfo &Gpu,
                                             const Image &Code);

} // namespace ferry::plugin::cuda
