// The CUDA driver, for use inside a scenario.
#pragma once

#include "test/simulator/scenario.h"

#include <cuda.h>

namespace ferry::sim::test {

void gives(CUresult Expected, CUresult Actual, Here At = Here::current());
inline void ok(CUresult Actual, Here At = Here::current()) { gives(CUDA_SUCCESS, Actual, At); }

std::string readCubin(const std::string &Name);
int attribute(CUdevice_attribute Which, CUdevice Ordinal = 0);
CUstream newStream(unsigned Flags = CU_STREAM_NON_BLOCKING);
CUevent newEvent();
CUevent recordedEvent(CUstream Stream);
CUdeviceptr deviceWords(size_t Count = 1);
/// Pinned and zeroed, so that both the test and kernels can use it.
void *pinnedBytes(size_t Bytes);
template <typename T = int> T *pinned(size_t Count = 1) {
  return static_cast<T *>(pinnedBytes(Count * sizeof(T)));
}
int readWord(CUdeviceptr Address);

struct Shape {
  unsigned Blocks = 1, Threads = 1, SharedBytes = 0;
};

/// A device whose primary context is made current, with one stream and one module.
struct Gpu {
  explicit Gpu(const std::string &Cubin = "basic", CUdevice Ordinal = 0);

  CUfunction kernel(const char *Name) const;

  template <typename... Arguments>
  CUresult launchOn(CUstream Where, const char *Name, Shape S, Arguments... Values) const {
    void *Pointers[] = {static_cast<void *>(&Values)..., nullptr};
    return cuLaunchKernel(kernel(Name), S.Blocks, 1, 1, S.Threads, 1, 1, S.SharedBytes, Where,
                          Pointers, nullptr);
  }
  template <typename... Arguments>
  CUresult launch(const char *Name, Shape S, Arguments... Values) const {
    return launchOn(Stream, Name, S, Values...);
  }
  /// Launches, and returns the result of the wait.
  template <typename... Arguments>
  CUresult run(const char *Name, Shape S, Arguments... Values) const {
    ok(launch(Name, S, Values...));
    return cuStreamSynchronize(Stream);
  }

  CUcontext Context = nullptr;
  CUmodule Module = nullptr;
  CUstream Stream = nullptr;
};

} // namespace ferry::sim::test
