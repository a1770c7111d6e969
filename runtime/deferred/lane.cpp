#include "runtime/deferred/lane.h"

#include "runtime/deferred/schedule.h"

namespace ferry::deferred {
namespace {

/// A driver blocks the caller when its queue is full. No queue is shorter than this.
constexpr uint64_t ShortestQueue = 30;
/// So the older part of a full lane can be seen to be done while the newer still runs.
constexpr uint64_t MarkInterval = 24;

/// While a thread keeps adding to a lane and none ends a job, the watcher polls it this seldom.
constexpr unsigned MostLooksSkipped = 4;
/// The worker that is to add to a lane may be busy with other jobs for long.
constexpr unsigned MostLooksSkippedForWorker = 32;

void endJob(Job &Done, Agenda &Then) {
  if (!Done.Destructors) [[likely]]
    return Done.Owner.end(Done, Then);
  Done.Next = Job::Step::Destroy;
  Then.Runnable.push(Done);
}

} // namespace

Lane &Lanes::claimAny() {
  for (Lane &Each : All)
    if (Each.claimIfIdle())
      return Each;
  Lane &Shared = *std::ranges::min_element(All, {}, &Lane::load);
  Shared.claim();
  return Shared;
}

bool Lane::claimIfIdle() {
  unsigned Idle = 0;
  return load() == Idle && Load.compare_exchange_strong(Idle, 1);
}

bool Lane::hasRoom(bool Follows, Agenda &Then) {
  const auto IsFull = [&] {
    const Stream *On = stream();
    return On && (On->native().tail().Sequence - On->native().completed() >= ShortestQueue ||
                  load() > (Follows ? ShortestQueue : LaunchStates::Count));
  };
  if (!IsFull()) [[likely]]
    return true;
  // It asks the driver once for each mark: if the device is behind, it stays so for a while.
  if (const std::unique_lock Lock(Mutex, std::try_to_lock); Lock)
    collect(std::exchange(MarkPolled, MarkedThrough) == MarkedThrough ? 0 : MarkedThrough, Then);
  return !IsFull();
}

void Lane::mark(Stream &On) {
  // Without a mark, a wait only covers more than it needs to.
  warnOnFailure(On.native().mark());
  MarkedThrough = On.tail().Sequence;
}

Error Lane::enqueue(Job &Claimed, Stream &On) {
  const uint64_t Tail = On.tail().Sequence;
  const auto Last = std::ranges::find_if(Claimed.After, [&](const Precedent &Each) {
    return Each.On == this && Each.Work.Sequence == Tail;
  });
  const bool Follows = Last != Claimed.After.end();
  if (!InFlight.empty() &&
      (!Follows || !Last->IsSuperseded || Tail - MarkedThrough >= MarkInterval))
    mark(On);
  for (const Precedent &Each : Claimed.After)
    if (Each.On != this)
      FERRY_TRY(On.orderAfter(Each.Work));
  On.States.InheritsLast = Follows;
  return Claimed.Run.issue(Claimed.Asked);
}

void Lane::issue(Job &Claimed, Agenda &Then) {
  const std::scoped_lock Lock(Mutex);
  Execution &Run = Claimed.Run;
  if (!stream()) [[unlikely]]
    Queue = Run.require(Claimed.Target->Hardware.makeStream());
  Stream &On = *Queue;
  Run.moveTo(On);
  Run.start();
  Run.require(enqueue(Claimed, On));
  Run.leave();
  InFlight.push(&Claimed);
  std::optional<Precedent> Tail;
  if (Run.endsOnDevice())
    Tail = {this, On.tail(),
            Run.Foreign || std::ranges::any_of(Claimed.After, &Precedent::IsForeign), false};
  Claimed.Owner.noteIssued(Claimed, this, Tail, Then);
}

bool Lane::collect(uint64_t Through, Agenda &Then) {
  // Ending a job can lack memory, and then comes back here.
  if (std::exchange(IsCollecting, true))
    return false;
  unsigned Ended = 0;
  while (!InFlight.empty()) {
    Job &Oldest = *InFlight.front();
    const Ticket Pending = Oldest.Run.Work.pending();
    if (Pending.Sequence > Through && !Pending.done())
      break;
    if (!Oldest.Run.require(Pending.poll()))
      break;
    Stream &On = *Queue;
    Episode *Interrupted = Oldest.Run.resume();
    if (Oldest.Run.require(Oldest.Run.Work.advance())) {
      Oldest.Run.end();
      InFlight.pop();
      endJob(Oldest, Then);
      ++Ended;
    }
    On.Current = Interrupted;
  }
  IsCollecting = false;
  if (Ended)
    Load.fetch_sub(Ended, std::memory_order_release);
  return Ended;
}

bool Lane::poll(Agenda &Then) {
  const std::unique_lock Lock(Mutex, std::try_to_lock);
  return Lock && pollHeld(Then);
}

void Lane::awaitOldest() {
  Ticket Oldest;
  if (const std::scoped_lock Lock(Mutex); !InFlight.empty())
    Oldest = InFlight.front()->Run.Work.pending();
  ++Waiters;
  // The next poll meets a failure again, and knows which construct to name.
  (void)Oldest.wait();
  --Waiters;
}

bool Lane::isAttended() {
  const Stream *On = stream();
  if (!On || Waiters.load(std::memory_order_relaxed))
    return true;
  if (isBeingFilled() && ++LooksSkipped < MostLooksSkippedForWorker)
    return true;
  const uint64_t Tail = On->native().tail().Sequence, Ended = On->Ended.value();
  if (std::exchange(EndedLastSeen, Ended) != Ended)
    LooksSkipped = 0;
  if (std::exchange(TailLastSeen, Tail) != Tail && ++LooksSkipped < MostLooksSkipped)
    return true;
  LooksSkipped = 0;
  return false;
}

} // namespace ferry::deferred
