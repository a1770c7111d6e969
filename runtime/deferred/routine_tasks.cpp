#include "runtime/deferred/routine_tasks.h"

#include "runtime/deferred/dispatch.h"
#include "runtime/deferred/stand_in.h"
#include "runtime/deferred/waits.h"

namespace ferry::deferred {
namespace {

struct RoutineTask : Task {
  TaskWord<const char *> Routine;
  TaskWord<RoutineWork *> Work;
};

struct InteropTask : Task {
  TaskWord<Interop *> Object;
  TaskWord<plugin::ForeignStream *> Queue;
  TaskWord<const Ident *> Location;
};

template <typename Made> Made &makeTask(int32_t Thread, Body Kind, TaskEntry Entry) {
  return *static_cast<Made *>(makeStandIn(nullptr, Thread, sizeof(Made), 0, Entry, Kind));
}

int32_t runRoutine(int32_t, Task *Self) {
  const auto &Call = *static_cast<RoutineTask *>(Self);
  // The routine has returned long ago, so a failure has nowhere else to go.
  if (Error Failure = (*std::unique_ptr<RoutineWork>(Call.Work.get()))())
    fatal(std::move(Failure).context(Call.Routine.get()));
  return 0;
}

int32_t joinStreams(int32_t, Task *Self) {
  const auto &Action = *static_cast<InteropTask *>(Self);
  describeJoin(Runtime::get().device(Action.Object.get()->deviceNumber()),
               placeOf(Action.Location.get()), *Action.Queue.get());
  return 0;
}

int32_t destroyObject(int32_t, Task *Self) {
  const auto &Action = *static_cast<InteropTask *>(Self);
  if (Error Failure = std::unique_ptr<Interop>(Action.Object.get())->finish())
    fatalAt(placeOf(Action.Location.get()), std::move(Failure));
  return 0;
}

} // namespace

void submitRoutine(const char *Routine, RoutineWork Work, std::span<const Dependence> On) {
  const int32_t Thread = __kmpc_global_thread_num(nullptr);
  auto &Made = makeTask<RoutineTask>(Thread, Body::RunsOnHost, runRoutine);
  Made.Routine.set(Routine);
  Made.Work.set(new RoutineWork(std::move(Work)));
  submit(nullptr, Thread, Made, On);
}

void submitInterop(const Ident *Location, int32_t Thread, Interop *Object, bool Destroys,
                   std::span<Dependence> On) {
  if (!Object)
    return submit(Location, Thread, makeTask<Task>(Thread, Body::RunsOnHost, emptyTask), On);
  Expected<plugin::ForeignStream *> Queue = Object->stream();
  if (!Queue)
    fatalAt(placeOf(Location), Queue.takeError().context("interop"));
  const uint64_t Serial = ownSchedule().nextSerial();
  auto &Made = makeTask<InteropTask>(Thread, Body::Offloads, joinStreams);
  Made.Object.set(Object);
  Made.Queue.set(*Queue);
  Made.Location.set(Location);
  if (Destroys)
    Made.Destructors.set(destroyObject);
  submit(Location, Thread, Made, On);
  if (Destroys || !ownSchedule().isUnissued(Serial))
    return;
  beforeWaitFor(Thread, On);
  __kmpc_omp_wait_deps(Location, Thread, On.size(), On.data(), 0, nullptr);
  for (Backoff Wait; ownSchedule().isUnissued(Serial); Wait.pause())
    __kmpc_omp_taskyield(Location, Thread, 0);
}

} // namespace ferry::deferred
