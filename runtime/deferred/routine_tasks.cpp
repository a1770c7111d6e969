#include "runtime/deferred/routine_tasks.h"

#include "runtime/deferred/dispatch.h"
#include "runtime/deferred/stand_in.h"
#include "runtime/deferred/waits.h"

namespace ferry::deferred {
namespace {

template <typename Payload> struct TaskWith {
  Task Header;
  Payload Data;

  static Payload &of(Task *Self) { return reinterpret_cast<TaskWith *>(Self)->Data; }
  static Task &make(int32_t Thread, Body Kind, TaskEntry Entry, Payload Data) {
    Task *Made = makeStandIn(nullptr, Thread, sizeof(TaskWith), 0, Entry, Kind);
    of(Made) = Data;
    return *Made;
  }
};

struct RoutineCall {
  const char *Routine;
  RoutineWork *Work;
};

struct InteropAction {
  Interop *Object;
  plugin::ForeignStream *Queue;
  SourcePlace Place;
};

void finishAndDelete(Interop *Object, SourcePlace Place) {
  if (Error Failure = std::unique_ptr<Interop>(Object)->finish())
    fatalAt(Place, std::move(Failure));
}

} // namespace

void submitRoutine(const char *Routine, RoutineWork Work, std::span<const Dependence> On) {
  using Call = TaskWith<RoutineCall>;
  const int32_t Thread = __kmpc_global_thread_num(nullptr);
  const auto Entry = [](int32_t, Task *Self) {
    // The routine has returned long ago, so a failure has nowhere else to go.
    if (Error Failure = (*std::unique_ptr<RoutineWork>(Call::of(Self).Work))())
      fatal(std::move(Failure).context(Call::of(Self).Routine));
    return 0;
  };
  submit(nullptr, Thread,
         Call::make(Thread, Body::RunsOnHost, Entry, {Routine, new RoutineWork(std::move(Work))}),
         On);
}

void submitInterop(const Ident *Location, int32_t Thread, Interop *Object, bool Destroys,
                   std::span<Dependence> On) {
  using Action = TaskWith<InteropAction>;
  if (!Object)
    return submit(Location, Thread,
                  *makeStandIn(Location, Thread, sizeof(Task), 0, emptyTask, Body::RunsOnHost), On);
  Expected<plugin::ForeignStream *> Queue = Object->stream();
  if (!Queue)
    fatalAt(placeOf(Location), Queue.takeError().context("interop"));
  const auto Entry = [](int32_t, Task *Self) {
    const InteropAction &Asked = Action::of(Self);
    describeJoin(Runtime::get().device(Asked.Object->deviceNumber()), Asked.Place, *Asked.Queue);
    return 0;
  };
  const uint64_t Serial = ownSchedule().nextSerial();
  Task &Made = Action::make(Thread, Body::Offloads, Entry, {Object, *Queue, placeOf(Location)});
  if (Destroys)
    Made.Destructors = [](int32_t, Task *Self) {
      finishAndDelete(Action::of(Self).Object, Action::of(Self).Place);
      return 0;
    };
  submit(Location, Thread, Made, On);
  if (Destroys || !ownSchedule().isUnissued(Serial))
    return;
  beforeWaitFor(Thread, On);
  __kmpc_omp_wait_deps(Location, Thread, On.size(), On.data(), 0, nullptr);
  for (Backoff Wait; ownSchedule().isUnissued(Serial); Wait.pause())
    __kmpc_omp_taskyield(Location, Thread, 0);
}

} // namespace ferry::deferred
