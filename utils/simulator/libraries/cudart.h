// The CUDA runtime on the simulated driver: what each of its calls does on the way in and out.
#pragma once

#include "utils/simulator/cuda/api.h"

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <cstdint>
#include <type_traits>

namespace ferry::sim::cudart {

/// Keeps a failure for cudaGetLastError. The two APIs number their common errors alike.
cudaError_t conclude(int Result);

/// Makes the primary context of \p Device current.
CUresult choose(int Device);
/// Chooses device 0, unless the thread has a context. It may have one from its last construct.
CUresult ensureContext();

template <typename Function> cudaError_t inContext(Function Body) {
  const CUresult Ready = ensureContext();
  return conclude(Ready ? static_cast<int>(Ready) : static_cast<int>(Body()));
}

/// Calls a function of the driver that does the same.
template <typename... Parameters>
cudaError_t forward(CUresult (*Target)(Parameters...), std::type_identity_t<Parameters>... Values) {
  return inContext([&] { return Target(Values...); });
}

inline CUdeviceptr address(const void *Pointer) { return reinterpret_cast<CUdeviceptr>(Pointer); }

} // namespace ferry::sim::cudart
