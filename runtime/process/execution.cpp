#include "runtime/process/execution.h"

#include "runtime/process/stray_pointers.h"
#include "support/errors.h"

#include <dlfcn.h>

namespace ferry {
namespace {

/// libomp looks for the function that polls a task just once, so it can poll only if Ferry was
/// there when the process started.
const bool LibompCanPoll = [] {
  void *Program = dlopen(nullptr, RTLD_LAZY);
  bool Found = dlsym(Program, "__tgt_target_nowait_query") != nullptr;
  dlclose(Program);
  return Found;
}();

/// From when it is set, no construct is left for libomp to poll.
std::atomic<bool> IsExiting{false};
/// Polls that are seeing their construct to its end, because of that.
std::atomic<int> LastPolls{0};

/// libomp's exit stops its helper threads, and then waits for ever for tasks that they were
/// polling. This runs just before, and has them finish those.
[[gnu::destructor]] void endPolling() {
  using Clock = std::chrono::steady_clock;
  // No thread may ever poll the task: it can be the exiting thread's own, or its parent's before a
  // fork.
  constexpr std::chrono::seconds Patience{2};
  IsExiting = true;
  Backoff Wait;
  for (Clock::time_point LastSeen = Clock::now();
       Runtime::get().hasDeferredWork() && Clock::now() - LastSeen < Patience; Wait.pause())
    if (LastPolls)
      LastSeen = Clock::now();
}

void **taskHandle() {
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  return LibompCanPoll && __kmpc_omp_has_task_team(Thread)
             ? __kmpc_omp_get_target_async_handle_ptr(Thread)
             : nullptr;
}

/// Returns only for a deferred construct that the process's exit has overtaken. Nothing waits for
/// such a one, so it must not change how the process ends.
void reportFailure(Error Failure, const Device &Target, Episode::Kind Directive, SourcePlace Place,
                   bool Deferred) {
  bool Overtaken = Deferred && Failure.is(ErrorKind::ShutDown);
  constexpr std::array Doing{"target region", "mapping data", "unmapping data", "target update"};
  Failure = std::move(Failure).context(format("{} on {}", Doing.at(Directive), Target.describe()));
  if (!Overtaken)
    fatalAt(Place, std::move(Failure));
  static std::atomic<bool> Warned{false};
  if (!Warned.exchange(true))
    warn("dropping nowait regions that no taskwait covered: " + Failure.message());
}

[[gnu::cold]] void fail(Execution &Failed, Error Failure) {
  for (const MapItem &Item : Failed.Work.items())
    if (Item.has(map_type::Literal))
      if (const std::string Why =
              explainForeign(reinterpret_cast<void *>(Item.Base), Failed.On->device().number());
          !Why.empty())
        Failure = failure("{}; {} {}, so run the region there or copy the data", Failure.message(),
                          Item.Name.Encoded ? Item.Name.text() : "a pointer", Why);
  if (Failed.Code)
    Failure = std::move(Failure).context(describeKernel(Failed.Code->Name));
  reportFailure(std::move(Failure), Failed.On->device(), Failed.Directive, Failed.Place,
                Failed.Borrowed);
  Failed.Work.abandon();
}

/// The caller holds the stream, and afterwards does not.
void recycle(Execution &Ended) {
  if (Ended.Observed) [[unlikely]] {
    Ended.On->endEpisode(*Ended.Observed);
    Ended.Observed.reset();
  }
  KernelRef Code = std::move(Ended.Code);
  DeferredStream *Borrowed = Ended.Borrowed;
  Ended.On->SpareScratch.emplace_back(&Ended);
  if (Borrowed) {
    Borrowed->Mutex.unlock();
    Borrowed->giveBack();
  }
}

// A deferred construct holds its stream only now and then.
void resume(Execution &Deferred) {
  Deferred.Borrowed->Mutex.lock();
  Deferred.On->Current = Deferred.Observed ? &*Deferred.Observed : nullptr;
}

/// The next poll may be on another thread.
void suspend(Execution &Deferred, void **Handle) {
  DeferredStream &Borrowed = *Deferred.Borrowed;
  Deferred.On->Current = nullptr;
  std::atomic_ref(*Handle).store(&Deferred, std::memory_order_release);
  Borrowed.Mutex.unlock();
}

Error waitForAll(Construct &Work) {
  for (;;) {
    if (Ticket Pending = Work.pending(); !Pending.done())
      FERRY_TRY(Pending.wait());
    Expected<bool> Ended = Work.advance();
    if (!Ended || *Ended)
      return Ended.takeError();
  }
}

} // namespace

Issue::Issue(DataEnvironment &Target, Episode::Kind Directive, SourcePlace Place, bool NoWait) {
  Device &Hardware = Target.Hardware;
  if (NoWait && !Hardware.info().CompletesAtOnce)
    TaskHandle = taskHandle();

  DeferredStream *Borrowed = TaskHandle ? &Hardware.borrowDeferred() : nullptr;
  auto HoldBorrowed = [&]() -> Expected<Stream *> {
    Borrowed->Mutex.lock();
    FERRY_TRY(Hardware.prepare(*Borrowed));
    return Borrowed->Queue;
  };
  Expected<Stream *> Held = Borrowed ? HoldBorrowed() : Hardware.threadStream();
  if (!Held) [[unlikely]] {
    reportFailure(Held.takeError(), Hardware, Directive, Place, Borrowed);
    Borrowed->Mutex.unlock();
    Borrowed->giveBack();
    return;
  }

  Stream &On = **Held;
  if (On.SpareScratch.empty()) [[unlikely]]
    On.SpareScratch.push_back(std::make_unique<Execution>());
  Running = static_cast<Execution *>(On.SpareScratch.back().release());
  On.SpareScratch.pop_back();
  Running->On = &On;
  Running->Directive = Directive;
  Running->Place = Place;
  Running->Borrowed = Borrowed;
  Running->Work.begin(Target.Table, On);
  if (Observers) [[unlikely]]
    On.beginEpisode(Running->Observed.emplace(Episode{Directive, NoWait, Place}));
}

void Issue::finish(Error Issued) {
  if (!Issued && TaskHandle && !IsExiting) {
    // A question to the driver costs less than a second turn in libomp's queue.
    Expected<bool> Ended = Running->Work.pending().poll();
    if (Ended && !*Ended) {
      Running->Polls = {};
      if (Running->Observed)
        Running->Observed->LeftAt = steadyNow();
      return suspend(*Running, TaskHandle);
    }
    Issued = Ended.takeError();
  }
  if (!Issued)
    Issued = waitForAll(Running->Work);
  if (Issued) [[unlikely]]
    fail(*Running, std::move(Issued));
  recycle(*Running);
}

void pollDeferred(void **Handle) {
  auto &Polled =
      *static_cast<Execution *>(std::atomic_ref(*Handle).load(std::memory_order_acquire));
  if (IsExiting) [[unlikely]] {
    ++LastPolls;
    resume(Polled);
    if (Error Failure = waitForAll(Polled.Work))
      fail(Polled, std::move(Failure));
    *Handle = nullptr;
    recycle(Polled);
    --LastPolls;
    return;
  }
  Expected<bool> Ended = Polled.Work.pending().poll();
  if (Ended && !*Ended) {
    // libomp polls without a break. Blocking would keep a helper from issuing other regions.
    Polled.Polls.pause();
    return std::atomic_ref(*Handle).store(&Polled, std::memory_order_release);
  }
  resume(Polled);
  if (Ended)
    Ended = Polled.Work.advance();
  if (Ended && !*Ended)
    return suspend(Polled, Handle);
  if (!Ended)
    fail(Polled, Ended.takeError());
  *Handle = nullptr;
  recycle(Polled);
}

} // namespace ferry
