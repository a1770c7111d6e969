// The points in one CUDA stream that can be waited for without waiting for what follows them.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <deque>
#include <mutex>
#include <vector>

namespace ferry::plugin::cuda {

/// Threads: any, with the context current.
class Marks {
public:
  struct Mark {
    /// All the stream's work up to here comes before the event.
    uint64_t Sequence = 0;
    /// It is not recorded again while anybody else holds it.
    std::shared_ptr<CUevent_st> Event;
  };

  Marks(const Context &In, CUstream Of) : In(In), Of(Of) {}

  /// The first mark at or after \p Sequence, or one without an event.
  Mark find(uint64_t Sequence);
  /// The same, but if there is none, records one. The stream has been given all up to \p Tail, and
  /// has finished all up to \p Completed.
  Expected<Mark> findOrRecord(uint64_t Sequence, uint64_t Tail, uint64_t Completed);
  /// The last mark that the stream has passed, if it has passed \p First. It never blocks.
  Expected<Mark> lastPassed(const Mark &First);

private:
  const Context &In;
  const CUstream Of;
  std::mutex Mutex;
  /// Oldest first.
  std::deque<Mark> Recorded;
  /// Spares a plain wait the lock.
  std::atomic<uint64_t> Latest{0};
};

} // namespace ferry::plugin::cuda
