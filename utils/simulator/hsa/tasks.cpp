#include "utils/simulator/hsa/tasks.h"

#include "utils/simulator/engine/settings.h"
#include "utils/simulator/hsa/dispatch.h"
#include "utils/simulator/hsa/driver.h"
#include "utils/simulator/hsa/ring.h"

#include <unordered_set>

namespace ferry::sim::hsa {
namespace {

/// Packets of one queue that overlap. Further ones stay in the ring.
constexpr size_t PacketsInFlight = 16;

bool signalsAllow(const Task &T) {
  auto IsZero = [](const std::shared_ptr<Signal> &S) { return S->Value == 0; };
  return T.What == Task::Kind::BarrierOr ? std::ranges::any_of(T.Dependencies, IsZero)
                                         : std::ranges::all_of(T.Dependencies, IsZero);
}

bool mustFinishBefore(const Task &Earlier, const Task &T) {
  return T.WaitsForEarlier || Earlier.isBarrier();
}

/// Whether \p T cannot start before \p New, the latest task, has finished.
bool waitsFor(const Task &T, const Task &New) {
  std::unordered_set<const Task *> Seen;
  for (std::vector Next{&T}; !Next.empty();) {
    const Task &Current = *Next.back();
    Next.pop_back();
    if (Current.Lane || !Seen.insert(&Current).second)
      continue;
    if (const Queue *Q = Current.Home; Q && Current.Index > Q->ReadIndex)
      Next.push_back(Q->Waiting[Current.Index - Q->ReadIndex - 1].get());
    if (Current.What == Task::Kind::BarrierOr)
      continue;
    for (const std::shared_ptr<Signal> &S : Current.Dependencies)
      for (const Task *Producer : S->Producers) {
        if (Producer == &New)
          return true;
        Next.push_back(Producer);
      }
  }
  return false;
}

void noteUse(const Task &T, const Operand &O, UseHistory::Kind How) {
  if (!O.Home)
    return;
  Allocation &A = *O.Home->Memory;
  UseHistory::Use New{T.ticket(), O.Bytes, How};
  auto Verb = [](UseHistory::Kind K) { return K == UseHistory::Kind::Write ? "writes" : "reads"; };
  if (const UseHistory::Use *Old = A.Uses.findConflict(New, T.Lane->Frontier))
    breach("H14", fmt::format("a copy {} bytes {} to {} of {}, while another {} bytes {} to {}; no "
                              "signal or wait orders the two",
                              Verb(How), O.Bytes.Begin - A.Base, O.Bytes.End - A.Base, A.describe(),
                              Verb(Old->How), Old->Bytes.Begin - A.Base, Old->Bytes.End - A.Base));
  A.Uses.add(New);
}

/// Nothing for a memory fault.
std::optional<Status> queueErrorFor(FaultKind Kind) {
  switch (Kind) {
  case FaultKind::IllegalAddress:
  case FaultKind::StackOverflow:
    return std::nullopt;
  case FaultKind::MisalignedAddress:
  case FaultKind::WrongAddressSpace:
    return HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION;
  case FaultKind::IllegalCall:
  case FaultKind::IllegalInstruction:
  case FaultKind::Unsupported:
    return HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION;
  default:
    return HSA_STATUS_ERROR_EXCEPTION;
  }
}

} // namespace

void Tasks::submit(const std::shared_ptr<Task> &New) {
  New->Serial = ++Submitted;
  New->IsTimed = New->Home ? New->Home->IsTimed : D.TimesCopies;
  New->SubmittedAt = std::chrono::steady_clock::now();
  Unfinished.emplace(New->Serial, New);
  (New->Home ? New->Home->Waiting.emplace_back() : WaitingCopies.emplace_back()) = New;
  for (const std::shared_ptr<Signal> &S : New->Dependencies)
    S->Consumers.push_back(New.get());
  if (New->Kernel)
    ++New->Kernel->Home->UnfinishedDispatches;
  if (Signal *S = New->Completion.get()) {
    S->Producers.push_back(New.get());
    if (S->Value < std::ssize(S->Producers))
      breach("H35", fmt::format("work is submitted with a completion signal whose value is {}, "
                                "and from which {} operations will subtract",
                                S->Value, S->Producers.size()));
    if (!S->Consumers.empty())
      checkForCycle(*New);
  }
  if (settings().Eager || (New->Completion && New->Completion->Watchers))
    want(*New);
  D.Work.wakeSatisfiedWaiters();
}

void Tasks::checkForCycle(const Task &New) const {
  if (!New.Home)
    for (const std::shared_ptr<Task> &Earlier : WaitingCopies)
      if (&Earlier->Runner == &New.Runner && waitsFor(*Earlier, New))
        return breach("H15", "a copy depends on one that was submitted later, and the engine "
                             "that runs them in order would deadlock");
  if (waitsFor(New, New))
    breach("H28", "deadlock: a barrier packet blocks its queue for a signal that only work behind "
                  "it can complete");
}

void Tasks::want(Task &T) {
  if (std::exchange(T.Wanted, true))
    return;
  Changed = true;
  if (T.Lane)
    D.Work.demand(T.ticket());
  else if (T.Home)
    T.Home->MustStart = std::max(T.Home->MustStart, T.Index + 1);
}

void Tasks::want(const Signal &S) {
  for (Task *Producer : S.Producers)
    want(*Producer);
}

bool Tasks::mayStart(const Task &T) const {
  if (T.Runner.Halted || !signalsAllow(T))
    return false;
  return !T.Home || (T.Home->Running.size() < PacketsInFlight &&
                     std::ranges::none_of(T.Home->Running, [&](const Task *Earlier) {
                       return mustFinishBefore(*Earlier, T);
                     }));
}

void Tasks::wantWhatHolds(const Task &T) {
  for (const std::shared_ptr<Signal> &S : T.Dependencies)
    want(*S);
  if (!T.Home)
    return;
  for (Task *Earlier : T.Home->Running)
    if (mustFinishBefore(*Earlier, T) || T.Home->Running.size() == PacketsInFlight)
      want(*Earlier);
}

void Tasks::advance() {
  do {
    Changed = false;
    for (Queue *Q : D.Queues) {
      while (!Q->Waiting.empty() && mayStart(*Q->Waiting.front())) {
        std::shared_ptr<Task> T = std::move(Q->Waiting.front());
        Q->Waiting.pop_front();
        consumePacket(*Q, *T);
        Q->Running.push_back(T.get());
        start(T);
      }
      if (!Q->Waiting.empty() && Q->ReadIndex < Q->MustStart)
        wantWhatHolds(*Q->Waiting.front());
    }
    for (const std::shared_ptr<Task> &T : WaitingCopies)
      if (mayStart(*T))
        start(T);
      else if (T->Wanted)
        wantWhatHolds(*T);
    std::erase_if(WaitingCopies, [](const std::shared_ptr<Task> &T) { return T->Lane != nullptr; });
  } while (Changed);
}

std::shared_ptr<Stream> Tasks::takeLane(Agent &Runner, const Clock &Before) {
  auto Found = std::find_if(IdleLanes.rbegin(), IdleLanes.rend(), [&](const auto &Lane) {
    return &Lane->Home == &Runner && Before.covers({Lane->Line, Lane->Line->Enqueued});
  });
  if (Found == IdleLanes.rend())
    return std::make_shared<Stream>(Runner, 0);
  std::shared_ptr<Stream> Lane = std::move(*Found);
  IdleLanes.erase(std::prev(Found.base()));
  return Lane;
}

void Tasks::start(const std::shared_ptr<Task> &T) {
  Clock Before = !T->Home ? Clock() : T->WaitsForEarlier ? T->Home->Finished : T->Home->Fence;
  if (T->WaitsForEarlier)
    T->Home->Fence = Before;
  for (const std::shared_ptr<Signal> &S : T->Dependencies)
    if (S->Value == 0)
      Before.merge(S->Released);
  T->BeganAt = std::chrono::steady_clock::now();
  T->Lane = takeLane(T->Runner, Before);
  T->Lane->Frontier = Before;
  Running.emplace(T->Lane->Line.get(), T.get());

  decltype(Operation::Work) Work = Action([] {});
  if (T->Home)
    D.Caches.packetStarts(*T);
  if (T->What == Task::Kind::Dispatch && !T->Rejected)
    Work = launchOf(*T);
  else if (T->What == Task::Kind::Copy && !T->Fails)
    Work = [this, T] { D.Caches.copy(T->To, T->From); };
  D.Work.enqueue(T->Lane, std::move(Work), [this, T](const Fault *F) {
    checkArgumentsAreUnchanged(D, *T);
    if (F) {
      std::optional<Status> Code = queueErrorFor(F->Kind);
      std::shared_ptr<Allocation> A = D.Memory.find(F->Address);
      fail(*T, Code.value_or(0), Code ? std::nullopt : std::optional(F->Address),
           F->Writes && A && A->ReadOnly ? HSA_AMD_MEMORY_FAULT_READ_ONLY
                                         : HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
    } else if (const std::optional<Task::Rejection> &R = T->Rejected) {
      reportError(
          fmt::format("packet {} of queue {}: {}", T->Index, T->Home->Public.id, R->Reason));
      fail(*T, R->Code, R->Address, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
    } else {
      finish(*T);
    }
    advance();
  });
  if (T->What == Task::Kind::Copy) {
    noteUse(*T, T->From, UseHistory::Kind::Read);
    noteUse(*T, T->To, UseHistory::Kind::Write);
  }
  if (T->Wanted)
    D.Work.demand(T->ticket());
}

void Tasks::finish(Task &T) {
  const Clock &Done = T.Lane->Frontier;
  if (T.Home) {
    D.Caches.packetEnds(T);
    T.Home->Finished.merge(Done);
    if (T.isBarrier())
      T.Home->Fence.merge(Done);
  }
  if (T.Kernel) {
    T.Home->Dispatches.add(T.ticket());
    T.Kernel->Home->Dispatches.add(T.ticket());
  }
  if (Signal *S = T.Completion.get()) {
    S->Value = T.Fails ? -1 : S->Value - 1;
    S->Released.merge(Done);
    S->Times.reset();
    if (T.IsTimed)
      S->Times = {T.BeganAt, std::chrono::steady_clock::now()};
  }
  retire(T);
}

void Tasks::retire(Task &T) {
  if (T.Lane) {
    Running.erase(T.Lane->Line.get());
    IdleLanes.push_back(T.Lane);
  }
  if (T.Home)
    std::erase(T.Home->Running, &T);
  for (const std::shared_ptr<Signal> &S : T.Dependencies)
    std::erase(S->Consumers, &T);
  if (T.Completion)
    std::erase(T.Completion->Producers, &T);
  if (T.Kernel)
    --T.Kernel->Home->UnfinishedDispatches;
  Unfinished.erase(uint64_t{T.Serial});
}

void Tasks::drop(Task &T) {
  if (T.Lane) {
    // Nothing can wait for it any more, and the client may clean up.
    T.Lane->Frontier.observe();
    D.Work.cancel(*T.Lane);
  }
  retire(T);
}

void Tasks::kill(Queue &Q) {
  Q.Dead = true;
  Q.Finished.observe();
  while (!Q.Running.empty())
    drop(*Q.Running.back());
  for (const std::shared_ptr<Task> &T : std::exchange(Q.Waiting, {}))
    drop(*T);
}

void Tasks::clear() {
  WaitingCopies.clear();
  while (!Unfinished.empty())
    drop(*Unfinished.begin()->second);
}

void Tasks::fail(Task &T, Status Code, std::optional<uint64_t> Address, uint32_t Reason) {
  D.HasFaulted = true;
  if (!Address) {
    kill(*T.Home);
    return postQueueError(D, *T.Home, Code);
  }
  T.Runner.Halted = true;
  for (Queue *Q : D.Queues)
    if (&Q->Gpu == &T.Runner)
      kill(*Q);
  auto IsHalted = [](const std::shared_ptr<Task> &Other) { return Other->Runner.Halted; };
  std::erase_if(WaitingCopies, IsHalted);
  for (const auto &[Serial, Other] : std::map(Unfinished))
    if (IsHalted(Other))
      drop(*Other);
  postMemoryFault(D, {T.Runner.Handle, *Address, Reason});
}

bool Tasks::isRunningUpTo(uint64_t Serial) const {
  return std::ranges::any_of(Running,
                             [&](const auto &Entry) { return Entry.second->Serial <= Serial; });
}

} // namespace ferry::sim::hsa
