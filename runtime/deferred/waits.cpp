#include "runtime/deferred/waits.h"

#include "runtime/deferred/dispatch.h"
#include "runtime/deferred/engine.h"

#include <pthread.h>

namespace ferry::deferred {
namespace {

/// A thread that comes to no wait retires its finished jobs when it has this many.
constexpr size_t MostUnretired = 128;

constinit thread_local Schedule *Own = nullptr;

/// The latest task group that this thread has begun: its task, and the first job that it can hold.
constinit thread_local std::pair<const void *, uint64_t> LatestGroup;

bool hasJobs() { return Own && Own->unretired(); }

/// Runs tasks until one has answered the job's bell.
void awaitRetirement(int32_t Thread, Job &Rung) {
  __kmpc_taskgroup(nullptr, Thread);
  Task *Gate = __kmpc_omp_task_alloc(nullptr, Thread, task_flag::Proxy, sizeof(Task), 0, emptyTask);
  __kmpc_omp_task(nullptr, Thread, Gate);
  if (!Own->attachGate(Rung, Gate))
    __kmpc_proxy_task_completed(Thread, Gate);
  __kmpc_end_taskgroup(nullptr, Thread);
}

void help(int32_t Thread, JobFilter Awaited) {
  const int Level = omp_get_level();
  const bool IsAlone = omp_get_num_threads() == 1;
  Schedule::Outlook Seen;
  Agenda Then{.CurrentTask = currentTask(Thread)};
  for (Backoff Wait;;) {
    Own->look(Awaited, Level, Seen);
    if (Seen.Rung) {
      awaitRetirement(Thread, *Seen.Rung);
      continue;
    }
    if (!Seen.AnyActive)
      return;
    // Nothing else can give this thread work then.
    if (IsAlone && Seen.AreAllInLanes && Seen.Lanes.size() == 1)
      Seen.Lanes.front()->awaitOldest();
    bool AnyEnded = false;
    for (Lane *Each : Seen.Lanes)
      AnyEnded |= !Each->isBeingFilled() && Each->poll(Then);
    attend(Then);
    if (AnyEnded || runOnHostDevice(*Own, Awaited, Then)) {
      Wait = {};
      continue;
    }
    if (!IsAlone)
      __kmpc_omp_taskyield(nullptr, Thread, 0);
    Wait.pause();
  }
}

/// libomp waits for an ending thread's tasks too, but under a lock that Ferry's threads need. This
/// also comes before the destructors of static objects.
[[gnu::destructor]] void finishOwnJobs() {
  if (hasJobs())
    help(__kmpc_global_thread_num(nullptr), [](const Job &) { return true; });
}

/// Its destructor comes last in a thread, after those that may still offload.
const pthread_key_t ScheduleKey = [] {
  pthread_atfork(nullptr, nullptr, [] { Own = nullptr; });
  pthread_key_t Made;
  if (pthread_key_create(&Made, [](void *) {
        finishOwnJobs();
        if (Own)
          Engine::get().takeBack(*std::exchange(Own, nullptr));
      }))
    fatal(failure("the process has used up its keys for thread-specific data"));
  return Made;
}();

int32_t refuseClosedLibrary(int32_t, Task *) {
  fatal({ErrorKind::ShutDown, "a library was closed while its nowait construct still waited for a "
                              "host task; put a taskwait before dlclose"});
}

} // namespace

Schedule &ownSchedule() {
  if (Own) [[likely]]
    return *Own;
  struct AtEnd {
    ~AtEnd() { finishOwnJobs(); }
  };
  thread_local const AtEnd Finisher;
  Own = &Engine::get().lendSchedule();
  pthread_setspecific(ScheduleKey, Own);
  return *Own;
}

void keepWithinBound(int32_t Thread) {
  constexpr size_t Most = Schedule::MostUnfinished;
  const size_t Unfinished = Own->unfinished();
  if (Unfinished <= Most && (Own->unretired() <= Unfinished + MostUnretired || !Own->hasRung()))
      [[likely]]
    return;
  const size_t Goal = Unfinished > Most ? Most / 4 * 3 : SIZE_MAX;
  help(Thread, [&](const Job &Each) {
    return Each.Now == Job::State::Finished || Own->unfinished() > Goal;
  });
}

void beforeTaskwait(int32_t Thread) {
  if (hasJobs())
    help(Thread,
         [Current = currentTask(Thread)](const Job &Each) { return Each.Parent == Current; });
}

void beforeBarrier(int32_t Thread) {
  if (hasJobs())
    help(Thread, [Level = omp_get_level()](const Job &Each) { return Each.Level == Level; });
}

void beforeWaitFor(int32_t Thread, std::span<const Dependence> On) {
  if (!hasJobs())
    return;
  help(Thread, [On, Current = currentTask(Thread)](const Job &Each) {
    return Each.Parent == Current &&
           std::ranges::find_first_of(Each.Dependences, On, Dependence::conflict) !=
               Each.Dependences.end();
  });
}

void atTaskgroup(int32_t Thread) {
  LatestGroup = {currentTask(Thread), Own ? Own->nextSerial() : 0};
}

void beforeEndOfTaskgroup(int32_t Thread) {
  const auto [Of, First] = std::exchange(LatestGroup, {});
  if (hasJobs() && Of == currentTask(Thread))
    help(Thread, [&](const Job &Each) { return Each.Parent == Of && Each.Serial >= First; });
}

void releaseLibrary(const LoadedFile &Closing) {
  for (Schedule *Each : Engine::get().schedules()) {
    // An exit must not wait for the jobs that other threads go on adding.
    const auto NeedsLibrary = [&, End = Each->nextSerial()](const Job &Open) {
      // Observers read a construct's names at its end.
      return Open.Serial < End && (!Open.IsIssued || Open.Destructors || Observers) &&
             !Closing.segmentWith(reinterpret_cast<void *>(Open.Entry)).empty();
    };
    const auto ChangeStuck = [&](absl::FunctionRef<void(Job &)> Change) {
      for (Backoff Wait; !Each->changeIfStuck(NeedsLibrary, Change) && !isAnyThreadOvertaken();)
        Wait.pause();
    };
    bool AnyStuck = false;
    ChangeStuck([&](Job &) { AnyStuck = true; });
    if (AnyStuck) {
      // The host tasks that they wait for may only need this thread to run them.
      finishOwnJobs();
      ChangeStuck([](Job &Stuck) {
        Stuck.Entry = refuseClosedLibrary;
        Stuck.Destructors = nullptr;
      });
    }
    // The next library may come to the same addresses.
    Each->forgetBodies();
  }
}

} // namespace ferry::deferred
