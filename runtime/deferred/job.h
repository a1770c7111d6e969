// One deferred construct, from the directive until libomp has been told of its end.
#pragma once

#include "runtime/process/execution.h"

#include <list>

namespace ferry::deferred {

class Lane;
class Schedule;

/// What a task's body, which the compiler made, does.
enum class Body : uint8_t {
  /// It makes one call of an entry point. So it can run before its predecessors have finished.
  Offloads,
  /// It does the work itself, and may take long.
  RunsOnHost,
  /// Either. It is safe to run once its predecessors have finished.
  Unknown,
  /// It may need the thread and the task group that libomp gives its task.
  NeedsOwnTask,
};

/// Work of a predecessor that a job goes behind, in the device's own order.
struct Precedent {
  Lane *On;
  Ticket Work;
  /// It may include the program's own calls of the driver, which can write any host memory.
  bool IsForeign;
  /// Nothing later can depend on the predecessor without depending on the job too.
  bool IsSuperseded;
};

/// Threads: the first part belongs to the thread that has made the job Active, and to its lane's
/// holder while it is in flight. The second is guarded by the schedule's lock.
/// Ownership: its schedule's, which reuses it.
struct Job {
  explicit Job(Schedule &Owner) : Owner(Owner) {}

  /// Whether its next step is to run a construct on the host device.
  bool isForHostDevice() const {
    return Next == Step::Issue && Target->Hardware.info().CompletesAtOnce;
  }

  Schedule &Owner;
  /// libomp's task for the construct. It holds the body's variables.
  Task *StandIn = nullptr;
  TaskEntry Entry = nullptr;
  /// Of the task's firstprivate objects; null if there are none.
  TaskEntry Destructors = nullptr;
  Body Kind = Body::Unknown;
  /// Control variables of the task that met the directive.
  int DefaultDevice = 0, TeamSize = 0;
  /// That task, and how deeply its team is nested.
  const void *Parent = nullptr;
  int Level = 0;
  /// It is an explicit task in a team of one. libomp frees that only if all its children detach.
  bool IsInSerialTask = false;
  std::vector<Dependence> Dependences;
  /// Fulfilling it completes the stand-in.
  TaskEvent *Completion = nullptr;

  /// What the body has asked for. Null until then.
  DataEnvironment *Target = nullptr;
  Execution Run;
  LaunchRequest Asked;
  /// It has to be run on a thread that may block.
  bool Blocks = false;
  std::vector<Precedent> After;
  /// The lane that counts it as overflowing, or null.
  Lane *FoundFull = nullptr;
  /// What is to be done next.
  enum class Step : uint8_t { Begin, Issue, Destroy } Next = Step::Begin;
  /// For the one list of jobs to attend to that it is on.
  Job *Link = nullptr;

  // The second part.
  enum class State : uint8_t {
    /// Its body has not run.
    Waiting,
    /// Its body has, and it cannot go on before its predecessors have finished.
    Held,
    Active,
    /// Its own work is done, but a predecessor has not been seen to end.
    Ended,
    Finished,
    /// libomp has been told, and the job is spare.
    Retired,
  } Now = State::Waiting;
  /// Rises with each job of the schedule.
  uint64_t Serial = 0;
  /// libomp has the stand-in, and its dependences.
  bool IsSubmitted = false;
  /// Its code, in a library, is needed no more.
  bool IsIssued = false;
  bool IsInLane = false;
  /// Set if successors may be enqueued behind its work.
  std::optional<Precedent> Followable;
  struct Successor {
    Job *Later;
    bool Supersedes;
  };
  std::vector<Successor> Successors;
  /// Predecessors that have not finished, and those of them that cannot be followed.
  unsigned Unfinished = 0, Obstacles = 0;
  /// Completing this task has a thread of the team retire the job. Null once it has been rung.
  Task *Bell = nullptr;
  /// A finished predecessor that it supersedes, whose bell is to be rung when this job finishes.
  Job *Unrung = nullptr;
  /// A task to complete when the job is retired, for a thread that waits for that.
  Task *Gate = nullptr;
  std::list<Job>::iterator Place;
};

using JobFilter = absl::FunctionRef<bool(const Job &)>;

/// A queue of jobs that allocates nothing.
class JobQueue {
public:
  bool empty() const { return !First; }
  void push(Job &Last) {
    Last.Link = nullptr;
    (First ? Back->Link : First) = &Last;
    Back = &Last;
  }
  /// Null if it is empty.
  Job *pop() { return First ? std::exchange(First, First->Link) : nullptr; }
  /// Removes the first that is \p Wanted, if any is.
  template <typename Function> Job *take(Function &&Wanted) {
    for (Job *Before = nullptr, *Each = First; Each; Before = std::exchange(Each, Each->Link))
      if (Wanted(*Each)) {
        (Before ? Before->Link : First) = Each->Link;
        Back = Back == Each ? Before : Back;
        return Each;
      }
    return nullptr;
  }

private:
  Job *First = nullptr, *Back = nullptr;
};

/// What a change under a lock leaves for its thread to do once it holds none.
struct Agenda {
  /// The task that the thread is in, if it may run other tasks there. It then retires that task's
  /// jobs itself.
  const void *CurrentTask = nullptr;
  /// They are Active, and this thread's.
  JobQueue Runnable = {};
  /// For it to complete.
  std::vector<Task *> Bells = {};
};

} // namespace ferry::deferred
