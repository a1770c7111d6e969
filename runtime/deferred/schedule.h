// The jobs that one thread has met, and the dependences between them.
#pragma once

#include "runtime/deferred/job.h"

#include <mutex>

namespace ferry::deferred {

/// It decides when a job may go on, and does nothing itself: its callers get an Agenda.
/// Threads: any, but for those functions that say otherwise. Under its lock it takes only those of
/// libomp's task queues.
/// Ownership: never destroyed. When its thread ends, it passes to a later one.
class Schedule {
public:
  /// Beyond this many unfinished jobs, the thread that meets one waits for earlier ones.
  static constexpr size_t MostUnfinished = 1024;

  /// For the schedule's own thread. The job is Waiting.
  Job &add();
  /// For that thread, once libomp has the stand-in. With \p MayGoEarly, finds out from libomp
  /// whether the job depends on jobs alone.
  void link(Job &Newest, bool MayGoEarly, Agenda &Then);

  /// libomp has seen all its predecessors complete. Says whether the caller is to run the body.
  bool start(Job &Free);
  /// True if some predecessor is unfinished. The job is then no longer the caller's: it comes back
  /// on an agenda when they all have finished.
  bool holdBehindOthers(Job &Active);
  /// Its work is in \p On, or if that is null, under way on a thread. \p Tail is set if successors
  /// may go behind that work.
  void noteIssued(Job &Active, Lane *On, std::optional<Precedent> Tail, Agenda &Then);
  void end(Job &Active, Agenda &Then);

  /// If the job has finished, retires it and returns true.
  bool retireIfFinished(Job &Started);
  void hangBell(Job &Started, Task *Bell, Agenda &Then);
  /// Gives the job's gate, if it has one. The job must not be touched again.
  Task *retire(Job &Answered);
  /// For a job whose task has been cancelled before it started.
  void discard(Job &Waiting);
  /// For the schedule's own thread. False if the job has been retired meanwhile.
  bool attachGate(Job &Awaited, Task *Gate);

  /// What a thread that waits for some of the jobs can do for them.
  struct Outlook {
    /// One that only needs a thread of the team at \p Level to run tasks.
    Job *Rung = nullptr;
    /// Whether one is under way.
    bool AnyActive = false;
    /// The lanes that the schedule's jobs are in, and whether all that are under way are there.
    std::vector<Lane *> Lanes;
    bool AreAllInLanes = false;
  };
  void look(JobFilter Awaited, int Level, Outlook &Into);
  /// False if a \p Chosen job is under way, or may follow from one that is. Otherwise, calls
  /// \p Change on those that are Waiting.
  bool changeIfStuck(JobFilter Chosen, absl::FunctionRef<void(Job &)> Change);

  /// Whether the job with this \p Serial has yet to be issued.
  bool isUnissued(uint64_t Serial);

  // Plain clang does not say what a body does, but one that has offloaded always will. These take
  // no lock, and may forget.
  void rememberOffloading(TaskEntry Body) { slotOf(Body).store(Body, std::memory_order_relaxed); }
  bool isOffloading(TaskEntry Body) { return slotOf(Body).load(std::memory_order_relaxed) == Body; }
  void forgetBodies() { std::ranges::fill(OffloadingBodies, nullptr); }

  /// The threads that are completing its stand-ins.
  std::atomic<unsigned> Retirers{0};

  // These take no lock, so the answer may be stale.
  size_t unfinished() const { return UnfinishedJobs.value(); }
  size_t unretired() const { return UnretiredJobs.value(); }
  bool hasRung() const { return RungJobs.value(); }
  uint64_t nextSerial() const { return NextSerial.value(); }

private:
  std::atomic<TaskEntry> &slotOf(TaskEntry Body) {
    return OffloadingBodies[reinterpret_cast<uintptr_t>(Body) % OffloadingBodies.size()];
  }
  void activate(Job &Idle);
  void offer(Job &Idle, Agenda &Then);
  void finish(Job &Ended, Agenda &Then);
  void ring(Job &Done, Agenda &Then);
  void unlist(Job &Done, std::list<Job> &From);

  std::mutex Mutex;
  /// Each job is on one of these, which have their oldest first. The finished ones are on the
  /// second, or once their bell has been rung, on the third.
  std::list<Job> Unfinished, Finished, Rung, Spare;
  std::vector<Lane *> Lanes;
  size_t ActiveJobs = 0, JobsInLanes = 0;
  GuardedCount UnfinishedJobs, UnretiredJobs, RungJobs, NextSerial;
  /// The predecessors that link() has found.
  std::vector<Job *> Found;
  /// A prime number of them, since functions are aligned.
  std::array<std::atomic<TaskEntry>, 251> OffloadingBodies{};
};

} // namespace ferry::deferred
