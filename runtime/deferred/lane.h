// The streams that deferred constructs run on.
#pragma once

#include "runtime/deferred/job.h"
#include "support/fifo.h"

#include <mutex>

namespace ferry::deferred {

/// A stream, and the jobs that are in it.
/// Threads: any. Whoever holds the mutex is the stream's holder.
/// Ownership: its device's Lanes, which are never destroyed.
class alignas(64) Lane {
public:
  /// Counts a job that is on its way here. issue() or abandonClaim() follows.
  void claim() { ++Load; }
  bool claimIfIdle();
  void abandonClaim() { Load.fetch_sub(1, std::memory_order_release); }
  unsigned load() const { return Load; }
  /// Null before the first job.
  const Stream *stream() const { return Queue.load(std::memory_order_acquire); }

  /// False if enqueuing a job might have to wait for earlier ones. \p Follows says that it depends
  /// on the last of them.
  bool hasRoom(bool Follows, Agenda &Then);
  /// Enqueues the work of a job that has been described, behind its precedents.
  void issue(Job &Claimed, Agenda &Then);

  /// Ends the jobs whose work is done, and says whether there were any. It never blocks.
  bool poll(Agenda &Then);
  /// The same, for a thread that is in issue().
  bool pollHeld(Agenda &Then) { return collect(UINT64_MAX, Then); }
  /// Blocks until the oldest job's work is done.
  void awaitOldest();

  /// Jobs that found no room, and that a worker is to add. A thread that polled without a break
  /// would keep that worker out, while the device runs dry.
  std::atomic<unsigned> Overflowing{0};
  bool isBeingFilled() const { return Overflowing.load(std::memory_order_relaxed); }

  /// For the watcher: whether a poll now would only repeat the work of another thread.
  bool isAttended();

private:
  Error enqueue(Job &Claimed, Stream &On);
  void mark(Stream &On);
  /// Asks the driver only about work up to \p Through.
  bool collect(uint64_t Through, Agenda &Then);

  std::mutex Mutex;
  std::atomic<Stream *> Queue{nullptr};
  /// Jobs that have claimed it and not ended. Unrelated ones share it only when every lane is
  /// taken.
  std::atomic<unsigned> Load{0};
  Fifo<Job *> InFlight;
  uint64_t MarkedThrough = 0, MarkPolled = 0;
  bool IsCollecting = false;

  std::atomic<unsigned> Waiters{0};
  // The watcher's.
  uint64_t TailLastSeen = 0, EndedLastSeen = 0;
  unsigned LooksSkipped = 0;
};

/// Threads: any.
struct Lanes {
  explicit Lanes(Device &Target) : Target(Target), All(Target.settings().DeferredStreams) {}

  /// An idle lane if there is one, else the least loaded. Takes no lock.
  Lane &claimAny();

  Device &Target;
  std::vector<Lane> All;
  /// Jobs with large items take turns to allocate. Else several could each get a part of what they
  /// need, and all wait for the rest.
  std::mutex AllocationTurn;
};

} // namespace ferry::deferred
