#include "runtime/deferred/crew.h"

#include <cstring>
#include <pthread.h>

namespace ferry::deferred {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr unsigned MostWorkers = 8;
/// Between the watcher's looks. They grow apart while the program's threads attend to the lanes.
constexpr auto ShortestNap = 50us, LongestNap = 1000us;
/// Waking a thread takes a system call, so each only naps for a while after its last job.
constexpr auto Linger = 2ms;
constexpr auto IdleLife = 200ms;

} // namespace

template <void (Crew::*Life)()> Error Crew::startThread() {
  const auto Run = [](void *Self) -> void * {
    pthread_setname_np(pthread_self(), "ferry");
    (static_cast<Crew *>(Self)->*Life)();
    return nullptr;
  };
  pthread_attr_t Options;
  pthread_attr_init(&Options);
  pthread_attr_setdetachstate(&Options, PTHREAD_CREATE_DETACHED);
  // The host device's kernels run here, so OMP_STACKSIZE applies.
  pthread_attr_setstacksize(&Options, kmp_get_stacksize_s());
  pthread_t Thread;
  const int Code = pthread_create(&Thread, &Options, Run, this);
  pthread_attr_destroy(&Options);
  if (!Code)
    return {};
  return failure("starting a thread for nowait constructs: {}; raise the limit on threads, or "
                 "lower OMP_STACKSIZE",
                 std::strerror(Code));
}

void Crew::wakeWatcher() {
  const std::scoped_lock Lock(Mutex);
  if (Watcher.exchange(Presence::Awake) != Presence::Absent)
    LaneClaimed.notify_one();
  else if (const Error Failure = startThread<&Crew::liveAsWatcher>())
    fatal(Failure);
}

void Crew::liveAsWatcher() {
  for (;;) {
    auto Nap = ShortestNap;
    for (auto LastBusy = Clock::now(); Clock::now() - LastBusy < Linger;) {
      std::this_thread::sleep_for(Nap);
      if (Do.IsAnyLaneBusy()) {
        Nap = Do.Look() ? ShortestNap : std::min(Nap + ShortestNap, LongestNap);
        LastBusy = Clock::now();
      }
    }
    std::unique_lock Lock(Mutex);
    // In this order, either it sees a claim, or the claiming thread sees that it sleeps.
    Watcher = Presence::Asleep;
    if (Do.IsAnyLaneBusy())
      Watcher = Presence::Awake;
    if (!LaneClaimed.wait_for(Lock, IdleLife, [&] { return Watcher == Presence::Awake; })) {
      Watcher = Presence::Absent;
      return;
    }
  }
}

void Crew::hire(Job &Active) {
  const std::scoped_lock Lock(Mutex);
  Queue.push(Active);
  // The thread that has met such a job often comes to wait for it first, and then runs it itself.
  if (++Queued <= Napping && Active.isForHostDevice())
    return;
  JobQueued.notify_one();
  if (Queued <= Napping + Sleeping || Workers == MostWorkers)
    return;
  const Error Failure = startThread<&Crew::liveAsWorker>();
  if (!Failure)
    ++Workers;
  else if (!Workers)
    fatal(Failure);
}

Job *Crew::takeBack(JobFilter Wanted) {
  if (!Queued)
    return nullptr;
  const std::scoped_lock Lock(Mutex);
  Job *Found = Queue.take(Wanted);
  Queued -= Found != nullptr;
  return Found;
}

bool Crew::awaitJob(std::unique_lock<std::mutex> &Lock) {
  ++Napping;
  for (const auto Start = Clock::now(); Queue.empty() && Clock::now() - Start < Linger;)
    JobQueued.wait_for(Lock, ShortestNap);
  --Napping;
  ++Sleeping;
  const bool WasWoken =
      !Queue.empty() || JobQueued.wait_for(Lock, IdleLife) == std::cv_status::no_timeout;
  --Sleeping;
  // A tool may still hold this thread's task for work that it has put in a lane.
  return WasWoken || !Queue.empty() || Do.IsAnyLaneBusy();
}

void Crew::liveAsWorker() {
  std::unique_lock Lock(Mutex);
  while (!Queue.empty() || awaitJob(Lock)) {
    Job *Next = Queue.pop();
    if (!Next)
      continue;
    --Queued;
    Lock.unlock();
    Do.Work(*Next);
    Lock.lock();
  }
  --Workers;
}

} // namespace ferry::deferred
