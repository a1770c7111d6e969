// Times a stream's operations with pairs of events.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <ferry/interval.h>

#include <deque>
#include <vector>

namespace ferry::plugin::cuda {

/// Threads: the one that enqueues on its stream, with the context current.
class EventTimer {
public:
  EventTimer(const Context &In, CUstream Queue) : In(In), Queue(Queue) {}
  ~EventTimer();

  /// These two stand around the operation that gets the number \p Sequence.
  Error start();
  Error stop(uint64_t Sequence, std::shared_ptr<Interval> Into);
  /// Fills in the intervals of the operations up to \p Completed.
  Error read(uint64_t Completed);
  bool hasUnread() const { return !Unread.empty(); }

private:
  struct Pair {
    uint64_t Sequence;
    CUevent Start, End;
    std::shared_ptr<Interval> Into;
  };

  /// Takes an event for \p Slot if that is null.
  Error record(CUevent &Slot);
  Error setAnchor();
  Expected<uint64_t> timeOf(CUevent Event) const;

  const Context &In;
  CUstream const Queue;
  std::vector<CUevent> All, Idle;
  std::deque<Pair> Unread;
  CUevent Started = nullptr;
  /// The driver gives only differences, so this ties them to the host's clock.
  CUevent Anchor = nullptr;
  uint64_t AnchoredAt = 0;
};

} // namespace ferry::plugin::cuda
