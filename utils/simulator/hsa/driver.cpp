#include "utils/simulator/hsa/driver.h"

#include "utils/simulator/check/device/checker.h"
#include "utils/simulator/engine/vendor_settings.h"
#include "utils/simulator/hsa/ring.h"

#include <dlfcn.h>

namespace ferry::sim::hsa {
namespace {

/// Polls that find nothing new before any work runs, at least and at most.
constexpr uint32_t MinIdlePolls = 2, MaxIdlePolls = 4;

bool isExported(const std::string &Function) {
  Dl_info Self;
  void *Library = dladdr(reinterpret_cast<void *>(&isExported), &Self)
                      ? dlopen(Self.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                      : nullptr;
  return Library && dlsym(Library, Function.c_str());
}

bool canFail(const std::string &Function) {
  if (Function == DispatchPseudoCall || Function == CopyPseudoCall)
    return true;
  bool HasNoStatus = (Function.starts_with("hsa_signal_") || Function.starts_with("hsa_queue_")) &&
                     !Function.ends_with("_create") && !Function.ends_with("_destroy");
  return !HasNoStatus && isExported(Function);
}

uint64_t pagesOf(const Allocation &A) { return (A.Size + PageBytes - 1) / PageBytes * PageBytes; }

} // namespace

Driver &Driver::get() {
  static Driver Instance;
  return Instance;
}

Driver::Driver() : Dice(settings().Seed, 2) {
  check::install(Memory, Work);
  // The keys of Calls point into it.
  static const std::vector<InjectedFailure> Failures = failuresOf(Vendor::Amd);
  for (const InjectedFailure &F : Failures) {
    if (!canFail(F.Function))
      rejectSetting("FERRY_SIM_FAIL", F.Function,
                    "name hsa_dispatch, hsa_copy, or a function that the simulator offers and that "
                    "returns a status, such as hsa_queue_create");
    std::optional<Status> Code = parseError(F.Error.empty() ? "OUT_OF_RESOURCES" : F.Error);
    if (!Code)
      rejectSetting("FERRY_SIM_FAIL", F.Error, "name an HSA error, such as OUT_OF_RESOURCES");
    Calls[F.Function].Failures[F.Call] = *Code;
  }
  record();
}

std::optional<Status> Driver::countCall(std::string_view Name) {
  CallCounter &Counter = Calls[Name];
  auto Failure = Counter.Failures.find(++Counter.Calls);
  return Failure == Counter.Failures.end() ? std::nullopt : std::optional(Failure->second);
}

std::shared_ptr<Buffer> Driver::allocate(MemoryKind Kind, uint64_t Size, Agent &Owner,
                                         uint64_t Alignment, const Pool *Source) {
  uint64_t Free = Owner.memoryBytes() - std::min(Owner.MemoryUsed, Owner.memoryBytes());
  if (Size > Free)
    refuse(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
           fmt::format("{} bytes were asked for and {} are free (FERRY_SIM_MEMORY)", Size, Free));
  std::shared_ptr<Allocation> A = Memory.allocate(Kind, Size, Owner, Alignment);
  require(A != nullptr, "the host is out of memory", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  A->Guests = {&Owner};
  Owner.MemoryUsed += Source ? pagesOf(*A) : Size;
  return add({std::move(A), Owner, Source});
}

std::shared_ptr<Buffer> Driver::add(Buffer New) {
  auto B = std::make_shared<Buffer>(std::move(New));
  B->Memory->IsFineGrained = !B->isCoarse();
  B->Memory->OnKernelAccess = [this, Base = B->Memory->Base](const Ticket &Kernel, bool Writes) {
    Caches.kernelAccesses(Pending.runningAs(Kernel), Buffers.at(Base), Writes);
  };
  return Buffers[B->Memory->Base] = B;
}

void Driver::release(const std::shared_ptr<Buffer> &B) {
  if (B->Source || B->Memory->Kind == MemoryKind::Variable)
    B->Owner.MemoryUsed -= B->Source ? pagesOf(*B->Memory) : B->Memory->Size;
  Caches.forget(B);
  Memory.release(*B->Memory);
  Buffers.erase(uint64_t{B->Memory->Base});
}

std::shared_ptr<Buffer> Driver::bufferAt(uint64_t Address) const {
  std::shared_ptr<Allocation> A = Memory.find(Address);
  auto Found = A ? Buffers.find(A->Base) : Buffers.end();
  return Found == Buffers.end() ? nullptr : Found->second;
}

bool Driver::isInUse(const Buffer &B) const {
  return B.Memory->Uses.findUnordered({}) ||
         std::ranges::any_of(Pending.unfinished(), [&](const auto &Entry) {
           const Task &T = *Entry.second;
           return T.To.Home.get() == &B || T.From.Home.get() == &B || T.Kernarg.Home.get() == &B;
         });
}

void Driver::acquire(Signal &S) {
  std::exchange(S.Released, {}).observe();
  Caches.hostAcquires(S);
}

void Driver::destroy(Queue &Q) {
  Pending.kill(Q);
  Signals.remove(Q.Public.doorbell_signal);
  Memory.release(*std::exchange(Q.Ring, nullptr));
  Q.Claimants = std::vector<uint64_t>();
  std::erase(Queues, &Q);
}

Call::Call(std::string_view Name, Needs Precondition)
    : D(Driver::get()), Name(Name), Lock(D.Work, !onRuntimeThread()) {
  std::optional<Status> Injected = D.countCall(Name);
  require(D.References || Precondition == Nothing, "hsa_init has not succeeded",
          HSA_STATUS_ERROR_NOT_INITIALIZED);
  if (Injected)
    refuse(*Injected, "FERRY_SIM_FAIL asked for it");
  fetchPackets(D);
}

void Call::breach(std::string_view Rule, std::string_view Text) const {
  sim::breach(Rule, fmt::format("{}: {}", Name, Text));
}

Agent &Call::agent(hsa_agent_t Handle) const {
  for (Agent *A : D.Topology.Agents)
    if (A->Handle.handle == Handle.handle)
      return *A;
  refuse(HSA_STATUS_ERROR_INVALID_AGENT, "the handle is not an agent");
}

const Pool &Call::pool(hsa_amd_memory_pool_t Handle) const {
  for (const Agent *A : D.Topology.Agents)
    for (const Pool &P : A->Pools)
      if (P.Handle.handle == Handle.handle)
        return P;
  refuse(HSA_STATUS_ERROR_INVALID_MEMORY_POOL, "the handle is not a memory pool");
}

std::shared_ptr<Signal> Call::signal(hsa_signal_t Handle) const {
  if (std::shared_ptr<Signal> Found = D.Signals.find(Handle))
    return Found;
  if (D.Signals.wasIssued(Handle))
    breach("H35", "the signal no longer exists");
  refuse(HSA_STATUS_ERROR_INVALID_SIGNAL, "the handle is not a live signal");
}

void Call::advance() {
  D.Pending.advance();
  D.Work.wakeSatisfiedWaiters();
  if (settings().Eager)
    D.Work.waitUntil(
        Lock, [this, Last = D.Pending.submitted()] { return !D.Pending.isRunningUpTo(Last); },
        Instant::max(), Scheduler::Role::RunsUntilAKernelSpins);
}

bool Call::pollsInEarnest(uint32_t &Polls) const {
  Polls = std::min(Polls, MaxIdlePolls) + 1;
  return settings().Eager || Polls > MinIdlePolls + D.Dice.below(MaxIdlePolls - MinIdlePolls + 1);
}

hsa_status_t answer(std::string_view Name, const Refusal &R) {
  record().refusal(Name, statusName(R.Code), R.Reason);
  if (R.IsSimulatorLimit)
    reportError(fmt::format("{}: {}", Name, R.Reason));
  return static_cast<hsa_status_t>(R.Code);
}

} // namespace ferry::sim::hsa
