// The buffers that give each launch device state of its own.
#pragma once

#include "runtime/launch/stream_pool.h"

namespace ferry {

class Stream;

/// One stream's abi::LaunchState buffers. A buffer goes to a new launch only when the ticket of
/// its last one is done, or that launch is one that the new one depends on. Kernels leave it ready,
/// so a warm launch costs no copy. Threads: the stream's holder, but for releaseIdle().
class LaunchStates {
public:
  struct Buffer {
    std::byte *reductions() const { return Memory.Address + Memory.Bytes - ReductionBytes; }

    Block Memory;
    size_t ReductionBytes = 0;
    /// Its counters are zero.
    bool Ready = false;
    /// The sequence number of its last launch, or Taken. Whoever sets Taken owns the other fields.
    std::atomic<uint64_t> LastUse{0};
  };

  /// Only unrelated deferred regions that share a stream need more than one. Past these, they wait.
  static constexpr unsigned Count = 4;

  /// The caller hands the result to giveBack().
  Expected<Buffer *> take(Stream &On, size_t ReductionBytes);
  /// Allocates now what the next take() gives.
  Error reserve(Stream &On, size_t ReductionBytes);
  /// The next launch depends on the last, so it may have that one's buffer at once.
  bool InheritsLast = false;
  /// Call it after the launch. \p StaysReady says that the kernel resets its counters.
  void giveBack(Stream &On, Buffer &Used, bool StaysReady);
  /// Frees the buffers of finished launches. Any thread may call it.
  void releaseIdle(uint64_t DoneThrough, StreamPool &Into);

private:
  static constexpr uint64_t Taken = UINT64_MAX;

  Expected<Buffer *> claim(Stream &On);

  std::array<Buffer, Count> Buffers;
  Buffer *Latest = nullptr, *Reserved = nullptr;
};

} // namespace ferry
