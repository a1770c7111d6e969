// The part of the CUDA Driver API that Ferry uses, bound at run time.
#pragma once

#include "support/errors.h"

#include <cuda.h>

// cuda.h turns most of these names into versioned ones, and the table follows it.
#define FERRY_CUDA_FUNCTIONS(X)                                                                    \
  X(cuInit)                                                                                        \
  X(cuDriverGetVersion)                                                                            \
  X(cuGetErrorName)                                                                                \
  X(cuGetErrorString)                                                                              \
  X(cuDeviceGet)                                                                                   \
  X(cuDeviceGetCount)                                                                              \
  X(cuDeviceGetAttribute)                                                                          \
  X(cuDeviceGetName)                                                                               \
  X(cuDeviceGetUuid_v2)                                                                            \
  X(cuDeviceTotalMem)                                                                              \
  X(cuDevicePrimaryCtxRetain)                                                                      \
  X(cuDevicePrimaryCtxRelease)                                                                     \
  X(cuCtxGetCurrent)                                                                               \
  X(cuCtxSetCurrent)                                                                               \
  X(cuCtxGetLimit)                                                                                 \
  X(cuCtxSetLimit)                                                                                 \
  X(cuMemAlloc)                                                                                    \
  X(cuMemAllocManaged)                                                                             \
  X(cuMemHostAlloc)                                                                                \
  X(cuMemHostRegister)                                                                             \
  X(cuMemHostUnregister)                                                                           \
  X(cuMemHostGetDevicePointer)                                                                     \
  X(cuPointerGetAttribute)                                                                         \
  X(cuMemFree)                                                                                     \
  X(cuMemFreeHost)                                                                                 \
  X(cuMemcpyHtoDAsync)                                                                             \
  X(cuMemcpyDtoHAsync)                                                                             \
  X(cuMemcpyDtoDAsync)                                                                             \
  X(cuMemcpyPeerAsync)                                                                             \
  X(cuMemsetD8Async)                                                                               \
  X(cuLinkCreate)                                                                                  \
  X(cuLinkAddData)                                                                                 \
  X(cuLinkComplete)                                                                                \
  X(cuLinkDestroy)                                                                                 \
  X(cuModuleLoadDataEx)                                                                            \
  X(cuModuleUnload)                                                                                \
  X(cuModuleGetFunction)                                                                           \
  X(cuModuleGetGlobal)                                                                             \
  X(cuFuncGetAttribute)                                                                            \
  X(cuFuncSetAttribute)                                                                            \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                   \
  X(cuLaunchKernel)                                                                                \
  X(cuStreamCreate)                                                                                \
  X(cuStreamDestroy)                                                                               \
  X(cuStreamSynchronize)                                                                           \
  X(cuStreamWaitEvent)                                                                             \
  X(cuEventCreate)                                                                                 \
  X(cuEventDestroy)                                                                                \
  X(cuEventQuery)                                                                                  \
  X(cuEventSynchronize)                                                                            \
  X(cuEventRecord)

/// Calls the driver, and gives an Error that names the call if it fails.
#define FERRY_CUDA(Api, Function, ...) (Api).check((Api).Function(__VA_ARGS__), #Function)

namespace ferry::plugin::cuda {

struct Api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FERRY_DECLARE(Function) decltype(&::Function) Function = nullptr;
  FERRY_CUDA_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
  /// Null before driver 12.4.
  CUresult (*cuFuncGetParamInfo)(CUfunction, size_t Index, size_t *Offset, size_t *Bytes) = nullptr;

  /// cuEventElapsedTime, which driver 12.8 renamed.
  CUresult (*elapsedTime)(float *Milliseconds, CUevent From, CUevent To) = nullptr;

  /// Opens libcuda.so.1, for good, and fills the table.
  Error load();
  /// After load(). The driver starts once in a process, and a failure is final.
  Error start() const;

  Error check(CUresult Result, const char *Call) const {
    if (Result == CUDA_SUCCESS) [[likely]]
      return {};
    return describe(Result, Call);
  }

private:
  Error describe(CUresult Result, const char *Call) const;
};

/// A device's primary context, which Ferry shares with the CUDA libraries in the process.
struct Context {
  const Api &Cuda;
  CUcontext Raw = nullptr;

  /// False for pageable memory.
  bool knows(const void *Address) const;

  /// Runs \p Work, which returns an Error, with this context current. The program may change a
  /// thread's context at any time, so it is never cached, and one that it has chosen is put back.
  /// Otherwise this one stays current: calls of CUDA's libraries after a region rely on that.
  template <typename Function> Error run(Function &&Work) const {
    CUcontext Before = nullptr;
    FERRY_TRY(FERRY_CUDA(Cuda, cuCtxGetCurrent, &Before));
    if (Before == Raw) [[likely]]
      return Work();
    FERRY_TRY(FERRY_CUDA(Cuda, cuCtxSetCurrent, Raw));
    const bool WasChosen = Before && Before != LeftCurrent;
    LeftCurrent = WasChosen ? nullptr : Raw;
    Error Result = Work();
    if (WasChosen)
      warnOnFailure(FERRY_CUDA(Cuda, cuCtxSetCurrent, Before));
    return Result;
  }

  /// The context that run() has made current on this thread for good, if any.
  static inline constinit thread_local CUcontext LeftCurrent = nullptr;
};

/// FERRY_CUDA with the Context \p In current.
#define FERRY_CUDA_IN(In, Function, ...)                                                           \
  (In).run([&] { return (In).Cuda.check((In).Cuda.Function(__VA_ARGS__), #Function); })

inline CUdeviceptr devicePointer(const void *Address) {
  return reinterpret_cast<CUdeviceptr>(Address);
}

} // namespace ferry::plugin::cuda
