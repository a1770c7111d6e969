#include "runtime/deferred/stand_in.h"

#include "runtime/deferred/dispatch.h"
#include "runtime/deferred/task_graph.h"
#include "runtime/deferred/waits.h"

namespace ferry::deferred {
namespace {

/// Completing one stand-in starts its successors at once, and those that have finished too complete
/// in turn. Every few are put on a list instead, so that a long chain makes no deep recursion.
struct Retirement {
  static constexpr unsigned MostNested = 16;

  const void *Parent;
  std::vector<TaskEvent *> Due;
  unsigned Nested = 0;
};
constinit thread_local Retirement *Retiring = nullptr;

int32_t answerBell(int32_t Thread, Task *Answer) {
  Job &Finished = *static_cast<Job *>(Answer->Priority.get());
  Retirement Own{Finished.Parent, {Finished.Completion}};
  Schedule &Owner = Finished.Owner;
  ++Owner.Retirers;
  if (Task *Gate = Owner.retire(Finished))
    __kmpc_proxy_task_completed(Thread, Gate);
  Retirement *Outer = std::exchange(Retiring, &Own);
  while (!Own.Due.empty()) {
    TaskEvent *Next = Own.Due.back();
    Own.Due.pop_back();
    Own.Nested = 0;
    omp_fulfill_event(Next);
  }
  Retiring = Outer;
  --Owner.Retirers;
  return 0;
}

/// Gives a task that any thread can complete, after which a thread of the team calls answerBell.
///
/// Another thread could complete the stand-in itself, but libomp then lowers the count that a
/// taskwait looks at before it releases the successors. In serial code, a taskwait can so miss a
/// host task.
Task *makeBell(int32_t Thread, Job &Started) {
  // Made first, libomp does not count it in serial code, where it would never free a counted one's
  // parent. Its work is a destructor's, since that runs in a cancelled task group too.
  Task *Answer = __kmpc_omp_task_alloc(
      nullptr, Thread, task_flag::Tied | task_flag::RunsAtOnce | task_flag::HasDestructors,
      sizeof(Task), 0, emptyTask);
  Answer->Destructors.set(answerBell);
  Answer->Priority.set(&Started);
  Task *Bell = __kmpc_omp_task_alloc(nullptr, Thread, task_flag::Proxy, sizeof(Task), 0, emptyTask);
  for (Task *Each : {Bell, Answer}) {
    Dependence Order = Dependence::writing(&Started);
    __kmpc_omp_task_with_deps(nullptr, Thread, Each, 1, &Order, 0, nullptr);
  }
  return Bell;
}

int32_t startStandIn(int32_t Thread, Task *StandIn) {
  Job &Free = *static_cast<Job *>(StandIn->Priority.exchange(nullptr));
  Schedule &Owner = Free.Owner;
  const bool MustDetach = Free.IsInSerialTask;
  if (Retiring && Retiring->Parent == Free.Parent && Owner.retireIfFinished(Free)) {
    if (MustDetach || ++Retiring->Nested > Retirement::MostNested)
      Retiring->Due.push_back(__kmpc_task_allow_completion_event(nullptr, Thread, StandIn));
    return 0;
  }
  Free.Completion = __kmpc_task_allow_completion_event(nullptr, Thread, StandIn);
  Agenda Then;
  if (Owner.start(Free)) {
    Then.Runnable.push(Free);
    attend(Then);
  }
  Owner.hangBell(Free, makeBell(Thread, Free), Then);
  attend(Then);
  return 0;
}

/// libomp calls this at the end of every stand-in, also of one that it has skipped.
int32_t discardIfCancelled(int32_t Thread, Task *StandIn) {
  if (auto *Skipped = static_cast<Job *>(StandIn->Priority.get())) {
    if (const TaskEntry Destructors =
            std::atomic_ref(Skipped->Destructors).load(std::memory_order_acquire))
      Destructors(Thread, StandIn);
    Skipped->Owner.discard(*Skipped);
  }
  return 0;
}

bool mayBeCancelled() {
  static const bool IsOn = omp_get_cancellation();
  return IsOn;
}

} // namespace

Task *makeStandIn(const Ident *Location, int32_t Thread, size_t TaskBytes, size_t SharedBytes,
                  TaskEntry Entry, Body Kind) {
  Job &Fresh = ownSchedule().add();
  Fresh.Entry = Entry;
  Fresh.Kind = Kind == Body::Unknown && Fresh.Owner.isOffloading(Entry) ? Body::Offloads : Kind;
  Fresh.DefaultDevice = omp_get_default_device();
  Fresh.TeamSize = omp_get_max_threads();
  Fresh.Parent = currentTask(Thread);
  Fresh.Level = omp_get_level();
  Fresh.IsInSerialTask = omp_in_explicit_task() && omp_get_num_threads() == 1;
  Fresh.StandIn =
      __kmpc_omp_task_alloc(Location, Thread,
                            task_flag::Tied | task_flag::RunsAtOnce | task_flag::Detachable |
                                (mayBeCancelled() ? task_flag::HasDestructors : 0),
                            TaskBytes, SharedBytes, startStandIn);
  Fresh.StandIn->Destructors.set(nullptr);
  Fresh.StandIn->Priority.set(&Fresh);
  return Fresh.StandIn;
}

bool isStandIn(const Task &Made) { return Made.Entry.get() == startStandIn; }

void submit(const Ident *Location, int32_t Thread, Task &StandIn, std::span<const Dependence> On) {
  Job &Fresh = *static_cast<Job *>(StandIn.Priority.get());
  Fresh.Dependences.assign(On.begin(), On.end());
  // libomp takes no locks for a task that runs at once. Plain order excludes the others as well.
  for (Dependence &Each : Fresh.Dependences)
    if (Each.Kind == Dependence::MutexInOutSet)
      Each.Kind = Dependence::InOut;
  // The firstprivate objects must outlive the work, and not just the body. The release shows
  // ThreadSanitizer the order that libomp gives when another thread skips a cancelled task.
  std::atomic_ref(Fresh.Destructors)
      .store(StandIn.Destructors.exchange(discardIfCancelled), std::memory_order_release);
  const bool MayGoEarly = !On.empty() && Fresh.Kind != Body::NeedsOwnTask && !mayBeCancelled() &&
                          canReadTaskGraph(Thread);

  __kmpc_omp_task_with_deps(Location, Thread, &StandIn, On.size(), Fresh.Dependences.data(), 0,
                            nullptr);
  Agenda Then{.CurrentTask = Fresh.Parent};
  Fresh.Owner.link(Fresh, MayGoEarly, Then);
  attend(Then);
  keepWithinBound(Thread);
  // Jobs also pile up behind another thread that has lost its core while retiring some.
  const Schedule &Own = Fresh.Owner;
  for (Backoff Wait; Own.unretired() > 2 * Schedule::MostUnfinished && Own.Retirers && !Retiring;)
    Wait.pause();
}

} // namespace ferry::deferred
