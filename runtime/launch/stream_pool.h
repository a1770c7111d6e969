// Memory that one stream reuses without asking the device.
#pragma once

#include "runtime/launch/heap.h"
#include "support/spin_lock.h"

namespace ferry {

/// Threads: the stream's holder, but for flush(), which is why there is a lock at all.
/// Ownership: holds blocks of a Heap that outlives it.
class StreamPool {
public:
  explicit StreamPool(Heap &Behind)
      : Behind(Behind), CacheLimit(std::min(Behind.idleLimit() / 32, size_t{8} << 20)) {}
  ~StreamPool() { flush(UINT64_MAX); }

  Expected<Block> take(size_t Bytes) {
    if (Behind.pools(Bytes)) [[likely]] {
      unsigned Class = size_class::of(Bytes);
      std::scoped_lock Guard(Lock);
      if (std::vector<std::byte *> &Free = Cached[Class]; !Free.empty()) [[likely]] {
        Block Reused{Free.back(), size_class::bytes(Class)};
        Free.pop_back();
        CachedBytes -= Reused.Bytes;
        return Reused;
      }
    }
    return Behind.take(Bytes);
  }

  /// No unfinished work may use \p Unused.
  void giveBack(Block Unused);
  /// \p Busy is not lent again before collect() is told that the stream has passed \p LastUse.
  void giveBackAfter(Block Busy, uint64_t LastUse);
  void collect(uint64_t DoneThrough);
  size_t waitingBytes() const { return WaitingBytes.load(std::memory_order_relaxed); }

  /// Hands every idle block to the heap. Any thread may call it.
  void flush(uint64_t DoneThrough);

private:
  struct Waiting {
    Block Memory;
    uint64_t LastUse;
  };

  Heap &Behind;
  const size_t CacheLimit;

  SpinLock Lock;
  std::array<std::vector<std::byte *>, size_class::Count> Cached;
  size_t CachedBytes = 0;
  /// In stream order, from FirstWaiting on.
  std::vector<Waiting> Queue;
  size_t FirstWaiting = 0;
  std::atomic<size_t> WaitingBytes{0};
};

} // namespace ferry
