// Large copies of pageable memory, in parts through two pinned buffers: the host fills or empties
// one while the other is on its way. The driver's own staging is shared by all threads.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <array>

namespace ferry::plugin::cuda {

/// Threads: the one that enqueues on its stream, with the context current.
class PageableCopier {
public:
  PageableCopier(const Context &In, CUstream Queue, bool IsOn) : In(In), Queue(Queue), IsOn(IsOn) {}
  ~PageableCopier();

  /// Whether to use it for this copy. It gets its buffers the first time.
  bool suits(const void *Host, size_t Bytes);

  /// Returns once \p From has been read.
  Error toDevice(void *To, const void *From, size_t Bytes);
  /// Returns once \p To has been written, as the driver's copy does.
  Error toHost(void *To, const void *From, size_t Bytes);

private:
  static constexpr size_t PartBytes = 1 << 20;

  struct Buffer {
    void *Memory = nullptr;
    CUevent Idle = nullptr;
    bool IsBusy = false;
  };

  Error prepare();
  Error await(Buffer &Used);
  Error markBusy(Buffer &Used);
  Buffer &bufferFor(size_t Offset) { return Buffers[Offset / PartBytes % Buffers.size()]; }

  const Context &In;
  CUstream const Queue;
  const bool IsOn;
  std::array<Buffer, 2> Buffers;
};

} // namespace ferry::plugin::cuda
