#include "runtime/deferred/dispatch.h"

#include "runtime/deferred/engine.h"
#include "runtime/tooling/caller.h"

namespace ferry::deferred {
namespace {

using Step = Job::Step;

/// Who may still write host memory when the job's own work is enqueued.
HostWriters writersBefore(const Job &Next) {
  HostWriters Found = HostWriters::None;
  for (const Precedent &Each : Next.After)
    if (!Each.Work.done())
      Found = std::max(Found, Each.IsForeign ? HostWriters::Any : HostWriters::Kernels);
  return Found;
}

DataEnvironment *deviceOf(const Job &Active, const Directive &Met) {
  // The default device is the encountering task's, whichever thread this is.
  if (Met.DeviceNumber != MinusOneDevice)
    return Runtime::get().deviceForConstruct(Met.DeviceNumber, Met.Place);
  if (Active.DefaultDevice == MinusOneDevice)
    return nullptr;
  return Runtime::get().deviceForConstruct(Active.DefaultDevice, Met.Place);
}

/// Libraries are loaded on the calling thread's stream, so that no lane is held meanwhile.
void begin(Job &Active, DataEnvironment &Target, Episode::Kind Which, SourcePlace Place) {
  if (Active.Kind != Body::Offloads) [[unlikely]]
    Active.Owner.rememberOffloading(Active.Entry);
  Active.Target = &Target;
  Execution &Run = Active.Run;
  Run.describe(Target, Which, Place, /*IsNoWait=*/true);
  Run.begin(*Run.require(Target.Hardware.threadStream()));
  if (Observers) [[unlikely]]
    Run.Caller = programsCaller();
}

void addItems(Job &Active, const ItemSource &Items) {
  // A mapper reads its object now.
  if (const HostWriters Writers = writersBefore(Active); Writers != HostWriters::None)
    for (const void *Object : Items.objectsWithMappers())
      if (mayBeWritten(Object, Writers, Active.Target->Hardware))
        for (const Precedent &Each : Active.After)
          Active.Run.require(Each.Work.wait());
  Items.addTo(Active.Run.Work);
}

void runBody(Job &Active) {
  const int32_t Thread = __kmpc_global_thread_num(nullptr);
  Job *Outer = std::exchange(Describing, &Active);
  if (Active.Kind != Body::RunsOnHost) {
    Active.Entry(Thread, Active.StandIn);
  } else {
    // The control variables that it sets end with this task, and do not stay with the worker.
    Task *Own = __kmpc_omp_task_alloc(nullptr, Thread, task_flag::Tied, sizeof(Task), 0, nullptr);
    __kmpc_omp_task_begin_if0(nullptr, Thread, Own);
    omp_set_num_threads(Active.TeamSize);
    Active.Entry(Thread, Active.StandIn);
    __kmpc_omp_task_complete_if0(nullptr, Thread, Own);
  }
  Describing = Outer;
}

/// True if the job is no longer the caller's.
bool planAndHold(Job &Described) {
  const Device &Target = Described.Target->Hardware;
  Described.Blocks =
      Target.info().CompletesAtOnce || Described.Run.mayBlock(writersBefore(Described));
  // An exit must find that its predecessors have given up their references.
  if (!Described.Blocks && Described.Run.Directive != Episode::ExitData &&
      std::ranges::all_of(Described.After, [&](const Precedent &Each) {
        return &Each.Work.On->device() == &Target;
      }))
    return false;
  Described.After.clear();
  return Described.Owner.holdBehindOthers(Described);
}

/// False if the lane is full, unless the caller \p MayBlock.
bool putInLane(Job &Described, bool MayBlock, Agenda &Then) {
  Engine &All = Engine::get();
  const auto Last = std::ranges::find_if(Described.After, [](const Precedent &Each) {
    return Each.Work.On->tail().Sequence == Each.Work.Sequence;
  });
  const bool Follows = Last != Described.After.end();
  Lane &Chosen = Follows ? *Last->On : All.lanesOf(Described.Target->Hardware).claimAny();
  if (Follows)
    Chosen.claim();
  All.Threads.watch();
  if (!MayBlock && !Chosen.hasRoom(Follows, Then)) {
    Chosen.abandonClaim();
    ++Chosen.Overflowing;
    Described.FoundFull = &Chosen;
    return false;
  }
  Chosen.issue(Described, Then);
  return true;
}

void runOnOwnStream(Job &Described, Agenda &Then) {
  Execution &Run = Described.Run;
  Device &Target = Described.Target->Hardware;
  Run.moveTo(*Run.require(Target.threadStream()));
  std::unique_lock Turn(Engine::get().lanesOf(Target).AllocationTurn);
  for (Backoff Wait; Target.StarvedStreams;)
    Wait.pause();
  Run.start();
  Described.Asked.IsOnWorker = !Then.CurrentTask;
  Run.require(Run.issue(Described.Asked, &Turn));
  Described.Owner.noteIssued(Described, nullptr, std::nullopt, Then);
  Run.require(Run.wait());
  Run.end();
}

/// False if the job needs a thread that may block, and this is none.
bool advance(Job &Active, bool MayBlock, Agenda &Then) {
  while (Active.Next == Step::Begin) {
    const Body Kind = Active.Kind;
    if (Kind == Body::RunsOnHost && !MayBlock)
      return false;
    runBody(Active);
    if (Active.Kind != Kind) {
      if (Active.Owner.holdBehindOthers(Active))
        return true;
      continue;
    }
    Active.Next = Active.Target ? Step::Issue : Step::Destroy;
    if (Active.Target && planAndHold(Active))
      return true;
  }
  if (Active.Next == Step::Issue) {
    // An OMPT tool is told this thread's task, which it has only once libomp knows it.
    if (Observers) [[unlikely]]
      __kmpc_global_thread_num(nullptr);
    if (!Active.Blocks)
      return putInLane(Active, MayBlock, Then);
    if (!MayBlock)
      return false;
    runOnOwnStream(Active, Then);
    Active.Next = Step::Destroy;
  }
  if (Active.Destructors) {
    if (!MayBlock)
      return false;
    Active.Destructors(__kmpc_global_thread_num(nullptr), Active.StandIn);
  }
  Active.Owner.end(Active, Then);
  return true;
}

void ringBells(Agenda &Then) {
  for (Task *Bell : Then.Bells)
    __kmpc_proxy_task_completed(__kmpc_global_thread_num(nullptr), Bell);
  Then.Bells.clear();
}

/// Runs \p First, and goes on with one successor for as long as there is one that it \p Keeps. So a
/// chain stays on one thread.
void runChain(Job &First, JobFilter Keeps, Agenda &Then) {
  for (Job *Own = &First; Own;) {
    Lane *Filled = std::exchange(Own->FoundFull, nullptr);
    advance(*std::exchange(Own, nullptr), /*MayBlock=*/true, Then);
    while (Job *Next = Then.Runnable.pop())
      if (advance(*Next, /*MayBlock=*/false, Then))
        continue;
      else if (!Own && Then.Bells.empty() && Keeps(*Next))
        Own = Next;
      else
        Engine::get().Threads.hire(*Next);
    // Only now, since a successor may have found the lane full in its turn.
    if (Filled)
      --Filled->Overflowing;
  }
}

} // namespace

void attend(Agenda &Then) {
  while (Job *Next = Then.Runnable.pop())
    if (!advance(*Next, /*MayBlock=*/false, Then))
      Engine::get().Threads.hire(*Next);
  ringBells(Then);
}

void delegate(Agenda &Then) {
  while (Job *Next = Then.Runnable.pop())
    Engine::get().Threads.hire(*Next);
}

void workOn(Job &Active) {
  Agenda Then;
  runChain(Active, [](const Job &) { return true; }, Then);
}

bool runOnHostDevice(const Schedule &Own, JobFilter Awaited, Agenda &Then) {
  // A queued job is Active, so none of its fields changes meanwhile.
  const auto Suits = [&](const Job &Each) {
    return &Each.Owner == &Own && Each.isForHostDevice() && Awaited(Each);
  };
  Job *Queued = Engine::get().Threads.takeBack(Suits);
  if (!Queued)
    return false;
  runChain(*Queued, Suits, Then);
  ringBells(Then);
  return true;
}

bool describeTarget(const Directive &Met, const void *RegionId, const LaunchRequest &Asked,
                    const ItemSource &Items) {
  Job &Active = *std::exchange(Describing, nullptr);
  DataEnvironment *Target = deviceOf(Active, Met);
  if (!Target) {
    if (Active.Kind != Body::Offloads)
      return false;
    // It is too early for the host's version, and the wrong thread. The body is run again for that.
    Active.Kind = Body::RunsOnHost;
    return true;
  }
  Active.Asked = Asked;
  begin(Active, *Target, Episode::Region, Met.Place);
  Active.Run.require(Active.Run.findCode(RegionId));
  addItems(Active, Items);
  return true;
}

void describeData(const Directive &Met, Episode::Kind Which, const ItemSource &Items) {
  Job &Active = *std::exchange(Describing, nullptr);
  DataEnvironment *Target = deviceOf(Active, Met);
  if (!Target)
    return;
  begin(Active, *Target, Which, Met.Place);
  // This thread may hold the loader's lock, and a worker may come to the library's first kernel.
  Runtime::get().loadLibraryOf(reinterpret_cast<void *>(Active.Entry), *Active.Run.On);
  addItems(Active, Items);
}

void describeJoin(DataEnvironment &Target, SourcePlace Place, plugin::ForeignStream &With) {
  Job &Active = *std::exchange(Describing, nullptr);
  begin(Active, Target, Episode::Routine, Place);
  Active.Run.Foreign = &With;
}

} // namespace ferry::deferred
