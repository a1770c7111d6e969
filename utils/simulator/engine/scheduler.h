#pragma once

#include "utils/simulator/common/process.h"
#include "utils/simulator/engine/stream.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace ferry::sim {

/// Runs the work of all streams of all devices, a short step at a time, in a seeded order.
///
/// Threads: one lock guards the whole simulator. Work runs on whichever host thread waits for it,
/// and that thread gives way between steps to any that wants to enter. Each function that takes a
/// Lock may release it meanwhile.
/// Ownership: never destroyed, since its threads and its callers may outlive main().
class Scheduler {
public:
  struct Options {
    /// Run one operation at a time, oldest first.
    bool Serial = false;
    /// A stream with more pending operations blocks the caller.
    size_t StreamDepth = 32;
    /// Of the copies that could run, take the newest; and favour the newest kernel.
    bool NewestFirst = false;
  };

  using Condition = std::function<bool()>;

  /// What a thread does while it waits.
  enum class Role {
    Runs,
    /// An eager call cannot wait for a kernel that in turn waits for the host.
    RunsUntilAKernelSpins,
    Sleeps,
  };

  /// Held by a host thread while it is in the driver.
  class Lock : public std::unique_lock<std::mutex> {
  public:
    /// A driver's own thread is no client: kernels are not held back for its company.
    explicit Lock(Scheduler &Owner, bool IsClient = true);
    Lock(const Lock &) = delete;
    Lock &operator=(const Lock &) = delete;
    ~Lock();

    /// Takes the lock again after unlock(), ahead of the thread that runs work.
    void reenter();

    /// Runs \p Body without the lock, so that other threads go on meanwhile.
    template <typename Function> auto without(const Function &Body) {
      struct Relock {
        Lock &Held;
        ~Relock() { Held.reenter(); }
      };
      unlock();
      Relock AtExit{*this};
      return Body();
    }

  private:
    Scheduler &Owner;
    const bool IsClient;
  };

  Scheduler(AddressSpace &Memory, Options Choices);

  /// Appends \p Work. Blocks if the stream is full and, in eager mode, until the work is done.
  void submit(Lock &Held, const std::shared_ptr<Stream> &To, decltype(Operation::Work) Work);

  /// Runs work until \p Goal is complete, or until stop(). It does not observe \p Goal.
  void wait(Lock &Held, Clock Goal);

  /// Runs a bounded amount of work, and says whether \p Goal is complete.
  bool poll(const Clock &Goal);

  // For a driver that orders work itself, and hands over only what is ready.

  /// Appends \p Work and never blocks, so a Sequel may call it.
  void enqueue(const std::shared_ptr<Stream> &To, decltype(Operation::Work) Work, Sequel Then = {});
  /// From now on, any thread that runs work also runs \p Work.
  void demand(const Ticket &Work);
  /// Drops the stream's work, and its sequels.
  void cancel(Stream &S);
  /// Waits for \p Done, which other threads test too, under the lock. Instant::max() is no
  /// deadline.
  void waitUntil(Lock &Held, Condition Done, Instant Deadline, Role Meanwhile = Role::Runs);
  /// Runs a bounded amount of demanded work.
  void pollUntil(const Condition &Done);
  /// Call it after changing what a Condition reads, other than in a Sequel.
  void wakeSatisfiedWaiters();

  /// Drops the domain's work, now and from now on.
  void fail(Domain &Victim, FaultKind Why);

  /// Gives other active host threads a moment to make a call.
  void giveWay(Lock &Held);

  /// No work runs after this, and every wait returns.
  void stop();
  bool stopped() const { return Stopped; }

  /// How many callbacks have started or ended. Equal even values mean that none ran in between.
  uint64_t callbackEpoch() const { return CallbackEpoch; }
  static bool onCallbackThread();

private:
  using HeldLock = std::unique_lock<std::mutex>;
  enum class Step { Ran, Stalled, Idle };

  struct Waiter {
    Clock Goal;
    Role Meanwhile = Role::Runs;
    Condition Done = {}; ///< Replaces Goal.
    Instant Deadline = Instant::max();
    std::condition_variable Wake = {};
  };

  void runUntil(HeldLock &Held, Waiter &W);
  bool mayLeave(const Waiter &W) const;
  bool anotherWaiterIsDue() const;
  void wakeRunner();

  Step step(const Clock *Polled);
  void markWanted(const Clock *Polled);
  Stream *chooseStream();
  Step runKernel(Stream &S);
  void complete(Stream &S, const Fault *Failure = nullptr);
  void failOperation(Stream &S, const Fault &Why);
  void dropFailedWork();
  void watchSpinningKernels();
  void watchCallback() const;

  bool othersAreActive() const;
  Instant holdTime(Instant Now);

  [[noreturn]] void runCallbacks();
  [[noreturn]] void runNeglectedWork();

  AddressSpace &Memory;
  const Options Choices;
  Random Dice;

  std::mutex Mutex;
  std::atomic<uint32_t> Entering{0};
  std::condition_variable AllEntered;
  bool Stopped = false;

  std::vector<std::shared_ptr<Stream>> Busy;
  std::vector<Stream *> Candidates;
  uint64_t Submitted = 0;
  bool HasFailedWork = false;

  std::vector<Waiter *> Waiters;
  /// The one waiter that runs work. The others sleep.
  Waiter *Runner = nullptr;

  uint64_t StalledSteps = 0;
  Instant StalledSince;

  uint64_t LastCaller = 0;
  /// When a thread other than the last caller last entered.
  Instant LastChangeOfCaller;
  uint32_t HoldsToSkip = 0, HoldBackoff = 0;

  std::deque<std::shared_ptr<Stream>> CallbackQueue;
  std::condition_variable CallbackQueued;
  uint64_t CallbackEpoch = 0;
  Instant CallbackStartedAt;
  bool HasCallbackThread = false;

  std::condition_variable WorkArrived;
  bool HasBackgroundThread = false, BackgroundIsParked = false;
};

} // namespace ferry::sim
