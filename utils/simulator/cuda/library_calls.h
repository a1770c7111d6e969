// How a stand-in for one of CUDA's libraries gives work to the simulated driver. The work runs as a
// kernel of one thread does, so it is in stream order and the checker sees its accesses.
#pragma once

#include "utils/simulator/cuda/api.h"

#include <functional>
#include <vector>

namespace ferry::sim::cuda {

/// A bad access ends the work, as it does a kernel.
class DeviceAccess {
public:
  virtual ~DeviceAccess() = default;
  virtual void read(void *To, const void *From, size_t Bytes) = 0;
  virtual void write(void *To, const void *From, size_t Bytes) = 0;
};

struct LibraryCall {
  struct Operand {
    const void *Address;
    size_t Bytes;
    bool IsWritten;
  };

  const char *Name;
  /// Ranges that it is sure to access. A copy of one must be ordered with the call.
  std::vector<Operand> Operands;
  /// It may not call the driver.
  std::function<void(DeviceAccess &)> Work;
};

} // namespace ferry::sim::cuda

FERRY_CUDA_EXPORT CUresult cuFerryEnqueueLibraryCall(CUstream Handle,
                                                     const ferry::sim::cuda::LibraryCall &Wanted);
/// Gives a new event no work to wait for.
FERRY_CUDA_EXPORT CUresult cuFerryCompleteEvent(CUevent Handle);
