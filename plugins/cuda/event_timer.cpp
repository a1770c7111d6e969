#include "plugins/cuda/event_timer.h"

namespace ferry::plugin::cuda {
namespace {

/// A difference is a float of milliseconds, which over a second is still good to 0.1 microseconds.
constexpr uint64_t AnchorLife = 1'000'000'000;

} // namespace

EventTimer::~EventTimer() {
  for (CUevent Each : All)
    warnOnFailure(FERRY_CUDA_IN(In, cuEventDestroy, Each));
}

Error EventTimer::record(CUevent &Slot) {
  if (!Slot && !Idle.empty()) {
    Slot = Idle.back();
    Idle.pop_back();
  } else if (!Slot) {
    FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventCreate, &Slot, CU_EVENT_DEFAULT));
    All.push_back(Slot);
  }
  return FERRY_CUDA(In.Cuda, cuEventRecord, Slot, Queue);
}

Error EventTimer::setAnchor() {
  FERRY_TRY(FERRY_CUDA(In.Cuda, cuStreamSynchronize, Queue));
  // The quickest of a few rounds says best when the device got there.
  uint64_t Quickest = UINT64_MAX;
  CUevent Candidate = nullptr;
  for (int Round = 0; Round < 3; ++Round) {
    const uint64_t Before = steadyNow();
    FERRY_TRY(record(Candidate));
    FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventSynchronize, Candidate));
    if (const uint64_t Took = steadyNow() - Before; Took < Quickest) {
      Quickest = Took;
      AnchoredAt = Before + Took / 2;
      std::swap(Anchor, Candidate);
    }
  }
  if (Candidate)
    Idle.push_back(Candidate);
  return {};
}

Error EventTimer::start() {
  if (Unread.empty() && (!Anchor || steadyNow() - AnchoredAt > AnchorLife))
    FERRY_TRY(setAnchor());
  return record(Started);
}

Error EventTimer::stop(uint64_t Sequence, std::shared_ptr<Interval> Into) {
  CUevent End = nullptr;
  FERRY_TRY(record(End));
  Unread.push_back({Sequence, std::exchange(Started, nullptr), End, std::move(Into)});
  return {};
}

Expected<uint64_t> EventTimer::timeOf(CUevent Event) const {
  float Milliseconds = 0;
  FERRY_TRY(FERRY_CUDA(In.Cuda, elapsedTime, &Milliseconds, Anchor, Event));
  return AnchoredAt + static_cast<int64_t>(Milliseconds * 1e6);
}

Error EventTimer::read(uint64_t Completed) {
  for (; !Unread.empty() && Unread.front().Sequence <= Completed; Unread.pop_front()) {
    const Pair &Oldest = Unread.front();
    Expected<uint64_t> Start = timeOf(Oldest.Start), End = timeOf(Oldest.End);
    if (!Start || !End)
      return Start ? End.takeError() : Start.takeError();
    Oldest.Into->cover(*Start, *End);
    Idle.insert(Idle.end(), {Oldest.Start, Oldest.End});
  }
  return {};
}

} // namespace ferry::plugin::cuda
