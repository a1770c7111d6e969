// The device's side of the scheduler: which operation advances next, and when to give up.
#include "utils/simulator/engine/scheduler.h"

#include "utils/simulator/engine/count_report.h"
#include "utils/simulator/engine/record.h"
#include "utils/simulator/engine/report.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>

#include <cfenv>
#include <thread>

using std::chrono::steady_clock;

namespace ferry::sim {
namespace {

/// Kernels in flight at once, unless they wait for others. It bounds the number of fibers.
constexpr size_t ConcurrentKernels = 8;
/// Stalled slices after which a kernel is taken to wait for work that has not been asked for.
constexpr uint32_t StallsBeforeRunningAll = 32;
constexpr uint64_t StallsBeforeSleeping = 256;
/// The watchdog counts steps as well as time, so that a process that was paused is not blamed.
constexpr uint64_t StallsBeforeDeadlock = 2048;

bool isKernel(const Operation &Op) { return std::holds_alternative<Launch>(Op.Work); }

bool spins(const Operation &Op) { return Op.Run && Op.Run->stalls() >= StallsBeforeRunningAll; }

bool want(const Clock &Goal) {
  bool Grew = false;
  for (const Ticket &T : Goal)
    if (!T.completed() && T.Line->Wanted < T.Number) {
      T.Line->Wanted = T.Number;
      Grew = true;
    }
  return Grew;
}

bool isWanted(const Stream &S) { return S.Line->Wanted > S.Line->Completed; }

/// Kernels round to nearest and keep denormals, whatever the host thread has chosen.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() {
    fegetmode(&Saved);
    fesetmode(FE_DFL_MODE);
  }
  ~DefaultFloatingPoint() { fesetmode(&Saved); }

private:
  femode_t Saved{};
};

} // namespace

void Scheduler::markWanted(const Clock *Polled) {
  bool RunAll = Choices.Serial;
  for (const std::shared_ptr<Stream> &S : Busy)
    RunAll |= spins(S->Pending.front());
  for (const std::shared_ptr<Stream> &S : Busy)
    S->Line->Wanted = RunAll ? S->Line->Enqueued : S->Line->Demanded;
  for (const Waiter *W : Waiters)
    want(W->Goal);
  if (Polled)
    want(*Polled);

  // Once one kernel has to run, all others may join it. Copies that follow them stay pending.
  bool KernelsJoined = false;
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const std::shared_ptr<Stream> &S : Busy) {
      if (!isWanted(*S))
        continue;
      Grew |= want(S->Pending.front().Before);
      if (isKernel(S->Pending.front()) && !std::exchange(KernelsJoined, true)) {
        for (const std::shared_ptr<Stream> &Other : Busy)
          Other->Line->Wanted = std::max(Other->Line->Wanted, Other->LastKernel);
        Grew = true;
      }
    }
}

Stream *Scheduler::chooseStream() {
  if (Choices.Serial) {
    auto Oldest = std::min_element(Busy.begin(), Busy.end(), [](const auto &A, const auto &B) {
      return A->Pending.front().Serial < B->Pending.front().Serial;
    });
    if (Oldest == Busy.end())
      return nullptr;
    const Operation &Op = (*Oldest)->Pending.front();
    return Op.Started && !Op.Run ? nullptr : Oldest->get();
  }

  size_t RunningKernels = 0, StreamsWithKernels = 0;
  bool Spinning = false;
  for (const std::shared_ptr<Stream> &S : Busy) {
    RunningKernels += S->Pending.front().Run != nullptr;
    StreamsWithKernels += S->LastKernel > S->Line->Completed;
    Spinning |= spins(S->Pending.front());
  }
  if (StreamsWithKernels > 1)
    HoldsToSkip = HoldBackoff = 0;

  auto CanAdvance = [&](const Operation &Op) {
    if (Op.Started)
      return Op.Run != nullptr;
    if (!Op.Before.completed())
      return false;
    if (!isKernel(Op))
      return true;
    return (RunningKernels < ConcurrentKernels || Spinning) &&
           (StreamsWithKernels > 1 || Op.HeldUntil == Instant() ||
            steady_clock::now() >= Op.HeldUntil);
  };
  Candidates.clear();
  for (const std::shared_ptr<Stream> &S : Busy)
    if ((isWanted(*S) || S->Pending.front().Run) && CanAdvance(S->Pending.front()))
      Candidates.push_back(S.get());
  if (Candidates.empty())
    return nullptr;
  Stream *Chosen = Candidates[Dice.below(Candidates.size())];
  bool IsKernel = isKernel(Chosen->Pending.front());
  if (Choices.NewestFirst && (!IsKernel || Dice.below(2)))
    for (Stream *S : Candidates)
      if (isKernel(S->Pending.front()) == IsKernel &&
          S->Pending.front().Serial > Chosen->Pending.front().Serial)
        Chosen = S;
  return Chosen;
}

Scheduler::Step Scheduler::step(const Clock *Polled) {
  if (HasFailedWork)
    dropFailedWork();
  markWanted(Polled);
  Stream *S = chooseStream();
  if (!S) {
    watchCallback();
    return Step::Idle;
  }
  Operation &Op = S->Pending.front();
  if (isKernel(Op))
    return runKernel(*S);
  StalledSteps = 0;
  if (const auto *Work = std::get_if<Action>(&Op.Work)) {
    (*Work)();
    complete(*S);
    return Step::Ran;
  }
  Op.Started = true;
  CallbackQueue.push_back(*std::find_if(Busy.begin(), Busy.end(),
                                        [&](const auto &Shared) { return Shared.get() == S; }));
  if (!std::exchange(HasCallbackThread, true))
    std::thread([this] { runCallbacks(); }).detach();
  CallbackQueued.notify_one();
  return Step::Ran;
}

Scheduler::Step Scheduler::runKernel(Stream &S) {
  Operation &Op = S.Pending.front();
  if (!std::exchange(Op.Started, true)) {
    Op.Run = std::make_unique<KernelRun>(std::move(std::get<Launch>(Op.Work)), Memory, S.Home,
                                         Ticket{S.Line, S.Line->Completed + 1}, Op.Before);
    record().start(Op.Run->launch().Id);
  }
  KernelRun::Outcome Outcome = [&] {
    DefaultFloatingPoint Mode;
    return Op.Run->runSlice(16 + Dice.skewed(256, 4));
  }();

  switch (Outcome) {
  case KernelRun::Outcome::Ended:
    if (const std::optional<Fault> &F = Op.Run->fault()) {
      // What the program did on purpose, it may also handle.
      if (settings().Checks && F->Kind != FaultKind::Trap && F->Kind != FaultKind::Assertion)
        report({F->Kind == FaultKind::IllegalAddress ? Check::Memory : Check::Other,
                Finding::Fatal,
                F->Text,
                Op.Run->launch().Name,
                {stackOf(F->Place)}});
      reportError(F->Text, {stackOf(F->Place)});
      KernelRun::Access Bad = Op.Run->faultedAccess().value_or(KernelRun::Access{});
      failOperation(S, {F->Kind, {}, Bad.Address, Bad.Writes});
    } else {
      if (settings().Counts)
        collectCounts(*Op.Run);
      complete(S);
    }
    [[fallthrough]];
  case KernelRun::Outcome::Progressed:
    StalledSteps = 0;
    [[fallthrough]];
  case KernelRun::Outcome::Quiet:
    return Step::Ran;
  case KernelRun::Outcome::Stalled:
    break;
  }
  if (settings().Eager)
    wakeSatisfiedWaiters();
  if (StalledSteps++ == 0)
    StalledSince = steady_clock::now();
  if (StalledSteps < StallsBeforeSleeping)
    return Step::Ran;
  watchSpinningKernels();
  return Step::Stalled;
}

void Scheduler::complete(Stream &S, const Fault *Failure) {
  if (const KernelRun *Run = S.Pending.front().Run.get())
    record().end(Run->launch().Id);
  Sequel Then = std::move(S.Pending.front().Then);
  S.Pending.pop_front();
  ++S.Line->Completed;
  // This may destroy the stream.
  if (S.Pending.empty())
    Busy.erase(std::find_if(Busy.begin(), Busy.end(),
                            [&](const auto &Shared) { return Shared.get() == &S; }));
  if (Then)
    Then(Failure);
  wakeSatisfiedWaiters();
}

void Scheduler::failOperation(Stream &S, const Fault &Why) {
  if (S.Pending.front().Then)
    complete(S, &Why);
  else
    fail(S.Home, Why.Kind);
}

void Scheduler::cancel(Stream &S) {
  for (size_t Left = S.Pending.size(); Left; --Left) {
    S.Pending.front().Then = {};
    complete(S);
  }
}

void Scheduler::fail(Domain &Victim, FaultKind Why) {
  if (!Victim.Failure)
    Victim.Failure = Why;
  dropFailedWork();
  wakeRunner();
}

void Scheduler::dropFailedWork() {
  HasFailedWork = false;
  for (const std::shared_ptr<Stream> &S : std::vector(Busy)) {
    if (!S->Home.Failure)
      continue;
    while (!S->Pending.empty() && !std::holds_alternative<Callback>(S->Pending.front().Work))
      complete(*S);
    HasFailedWork |= !S->Pending.empty();
  }
}

void Scheduler::watchSpinningKernels() {
  if (StalledSteps < StallsBeforeDeadlock ||
      steady_clock::now() - StalledSince < settings().Watchdog)
    return;
  StalledSteps = 0;
  std::vector<std::shared_ptr<Stream>> Victims;
  for (const std::shared_ptr<Stream> &S : Busy)
    if (const KernelRun *Run = S->Pending.front().Run.get()) {
      reportError(fmt::format("deadlock in {}: no progress for {} ms (FERRY_SIM_WATCHDOG): {}",
                              Run->describe(), settings().Watchdog.count(),
                              Run->describeThreads()));
      Victims.push_back(S);
    }
  for (const std::shared_ptr<Stream> &S : Victims)
    if (!S->Pending.empty() && S->Pending.front().Run)
      failOperation(*S, {FaultKind::Deadlock, {}});
}

void Scheduler::watchCallback() const {
  if (CallbackEpoch % 2 && steady_clock::now() - CallbackStartedAt > settings().Watchdog)
    reportFatal(fmt::format("deadlock: a host callback has not returned for {} ms "
                            "(FERRY_SIM_WATCHDOG). It must not wait for other work, or for a lock "
                            "that is held around a driver call",
                            settings().Watchdog.count()));
}

} // namespace ferry::sim
