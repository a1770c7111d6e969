// Ferry's own threads. They start when they are needed and end when they have been idle for a
// while, so that they never keep a process alive.
#pragma once

#include "runtime/deferred/job.h"

#include <condition_variable>
#include <mutex>

namespace ferry::deferred {

/// One watcher, which never waits for a device, and a few workers for jobs that block.
/// Threads: any. Ownership: never destroyed.
class Crew {
public:
  struct Duties {
    /// Takes a job as far as it goes, on a worker.
    void (*Work)(Job &);
    /// Polls the lanes that are in use, on the watcher. False if other threads attend to them all.
    bool (*Look)();
    bool (*IsAnyLaneBusy)();
  };
  explicit Crew(Duties Do) : Do(Do) {}

  void hire(Job &Active);
  /// One that is \p Wanted and that no worker has begun, or null.
  Job *takeBack(JobFilter Wanted);
  /// Call it after a lane has been claimed.
  void watch() {
    if (Watcher != Presence::Awake) [[unlikely]]
      wakeWatcher();
  }

private:
  enum class Presence { Absent, Asleep, Awake };

  template <void (Crew::*Life)()> Error startThread();
  void wakeWatcher();
  void liveAsWatcher();
  void liveAsWorker();
  /// False if the worker is to end.
  bool awaitJob(std::unique_lock<std::mutex> &Lock);

  const Duties Do;
  /// Guards all below. The atomics are also read without it.
  std::mutex Mutex;
  alignas(64) std::atomic<Presence> Watcher{Presence::Absent};
  alignas(64) std::condition_variable LaneClaimed, JobQueued;
  JobQueue Queue;
  std::atomic<unsigned> Queued{0};
  unsigned Workers = 0, Napping = 0, Sleeping = 0;
};

} // namespace ferry::deferred
