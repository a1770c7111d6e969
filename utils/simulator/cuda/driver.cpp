#include "utils/simulator/cuda/driver.h"

#include "utils/simulator/check/device/checker.h"
#include "utils/simulator/common/tool.h"
#include "utils/simulator/engine/vendor_settings.h"

#include <cstdio>
#include <set>

namespace ferry::sim::cuda {
namespace {

constexpr uint64_t DefaultHeapBytes = 8 << 20;
/// Queries that hear NOT_READY before any work runs, at least and at most.
constexpr uint32_t MinUnanswered = 2, MaxUnanswered = 4;

bool takesDeviceMemory(MemoryKind Kind) {
  return Kind == MemoryKind::Device || Kind == MemoryKind::Variable;
}

CUresult usualFailureOf(std::string_view Function) {
  if (Function == "cuLaunchKernel")
    return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  for (std::string_view Part : {"Alloc", "Create", "Load", "Register", "Retain", "GetFunction"})
    if (Function.find(Part) != Function.npos)
      return CUDA_ERROR_OUT_OF_MEMORY;
  return CUDA_ERROR_UNKNOWN;
}

const char *verbOf(const UseHistory::Use &Made) {
  return Made.How == UseHistory::Kind::Write ? "writes" : "reads";
}

/// One of the two is a library's call, so the program is at fault, and not its runtime.
void reportMissingWait(const Allocation &Memory, const UseHistory::Use &Old,
                       const UseHistory::Use &New) {
  static std::set<std::string> Reported;
  const std::string Here = tool() ? tool()->hostPlace() : "";
  const std::string Second = !New.Routine.empty() ? New.Routine
                             : Here.empty()       ? "a copy"
                                                  : "the copy at " + Here;
  if (!Reported.insert(Old.Routine + Second).second)
    return;
  const std::string Named =
      tool() ? tool()->describe(std::max(Old.Bytes.Begin, New.Bytes.Begin)) : "";
  report({Check::Race, Finding::Error,
          fmt::format(
              "data race: {} {} {}, which {} {} on another stream, and nothing waits for that; "
              "call cudaStreamSynchronize or cudaDeviceSynchronize after a library's call, "
              "and use taskwait after a nowait construct",
              Second, verbOf(New), Named.empty() ? Memory.describe() : Named,
              Old.Routine.empty() ? "a copy" : Old.Routine, verbOf(Old))});
}

} // namespace

Driver &Driver::get() {
  static Driver Instance;
  return Instance;
}

Driver::Driver() : Dice(settings().Seed, 1) {
  check::install(Memory, Work);
  for (const InjectedFailure &F : failuresOf(Vendor::Nvidia)) {
    std::optional<std::string_view> Name = findEntryPoint(withoutVersion(F.Function));
    if (!Name)
      rejectSetting("FERRY_SIM_FAIL", F.Function,
                    "name a driver function that the simulator offers, such as cuLaunchKernel");
    std::optional<CUresult> Code = F.Error.empty() ? usualFailureOf(*Name) : parseError(F.Error);
    if (!Code)
      rejectSetting("FERRY_SIM_FAIL", F.Error, "name a CUDA error, such as OUT_OF_MEMORY or 2");
    Calls[*Name].Failures[F.Call] = *Code;
  }
  record();
}

Context &Driver::createContext(int Ordinal) {
  auto New = std::make_shared<Context>();
  New->Handle = Contexts.add(New);
  New->Device = Ordinal;
  New->Gpu = &Devices[Ordinal];
  New->HeapLimit = DefaultHeapBytes;
  New->ReachesPageableMemory = Traits.Pageable;
  New->NullStream = createStream(*New, CudaStream::Role::Null);
  return *New;
}

std::shared_ptr<CudaStream> Driver::createStream(Context &Owner, CudaStream::Role Kind) {
  uint64_t Id = Kind == CudaStream::Role::Null ? 0 : nextNumber(Numbered::Stream);
  return std::make_shared<CudaStream>(Owner, Id, Kind);
}

std::shared_ptr<Allocation> Driver::allocate(MemoryKind Kind, uint64_t Size, Context &Owner,
                                             uint64_t Alignment) {
  uint64_t Free = settings().MemoryBytes - Owner.Gpu->MemoryUsed;
  if (takesDeviceMemory(Kind) && Size > Free)
    refuse(CUDA_ERROR_OUT_OF_MEMORY,
           fmt::format("{} bytes were asked for and {} are free (FERRY_SIM_MEMORY)", Size, Free));
  std::shared_ptr<Allocation> A = Memory.allocate(Kind, Size, Owner, Alignment);
  require(A != nullptr, "the host is out of memory", CUDA_ERROR_OUT_OF_MEMORY);
  if (takesDeviceMemory(Kind))
    Owner.Gpu->MemoryUsed += Size;
  return A;
}

void Driver::release(const Allocation &A) {
  std::shared_ptr<Allocation> Live = Memory.find(A.Base);
  if (Live.get() != &A)
    return;
  if (takesDeviceMemory(A.Kind))
    Devices[A.Owner->Device].MemoryUsed -= A.Size;
  if (A.Alias)
    Memory.release(*A.Alias);
  PoolBlocks.erase(&A);
  Memory.release(A);
}

void Driver::updateManagedProtection() {
  bool Protect = !KernelsOwningManagedMemory.observed();
  if (std::exchange(ManagedIsProtected, Protect) == Protect)
    return;
  for (const auto &[Base, A] : Memory.allocations())
    if (A->Kind == MemoryKind::Managed)
      AddressSpace::protectFromHost(*A, Protect);
}

Call::Call(std::string_view Name, Needs Precondition) : D(Driver::get()), Name(Name), Lock(D.Work) {
  if (Scheduler::onCallbackThread())
    breach("C21", "called from a host function or stream callback");
  Driver::CallCounter &Counter = D.Calls[Name];
  ++Counter.Calls;
  require(!D.Work.stopped(), "the driver has shut down", CUDA_ERROR_DEINITIALIZED);
  require(D.Initialized || Precondition == Nothing, "cuInit has not succeeded",
          CUDA_ERROR_NOT_INITIALIZED);
  if (auto Failure = Counter.Failures.find(Counter.Calls); Failure != Counter.Failures.end())
    injectFailure(Failure->second);
}

void Call::injectFailure(CUresult Code) {
  if (isSticky(Code) && !contextStack().empty() && !contextStack().back()->Failure) {
    contextStack().back()->InjectedError = Code;
    D.Work.fail(*contextStack().back(), FaultKind::Injected);
  }
  refuse(Code, "FERRY_SIM_FAIL asked for it");
}

void Call::breach(std::string_view Rule, std::string_view Text) const {
  sim::breach(Rule, fmt::format("{}: {}", Name, Text));
}

Device &Call::device(CUdevice Ordinal) const {
  require(static_cast<size_t>(Ordinal) < D.Devices.size(), "there is no such device",
          CUDA_ERROR_INVALID_DEVICE);
  return D.Devices[Ordinal];
}

Context &Call::context() {
  require(!contextStack().empty(), "this thread has no current context",
          CUDA_ERROR_INVALID_CONTEXT);
  checkHealth(*contextStack().back());
  return *contextStack().back();
}

Context &Call::context(CUcontext Handle) const {
  Context *Found = D.Contexts.find(Handle).get();
  require(Found, "the handle is not a context", CUDA_ERROR_INVALID_CONTEXT);
  require(!Found->Destroyed, "the context has been destroyed", CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *Found;
}

void Call::expectContext() const {
  if (contextStack().empty())
    breach("C6", "this thread has no current context");
}

void Call::checkHealth(Context &C) {
  require(!C.Destroyed, "the context has been destroyed", CUDA_ERROR_CONTEXT_IS_DESTROYED);
  if (!C.Failure)
    return;
  flushOutput(C);
  // The first to ask is usually the thread whose kernel failed. Let a bystander hear of it first.
  if (!std::exchange(C.FailureWasReturned, true))
    D.Work.giveWay(Lock);
  refuse(C.error(), "earlier work in this context has failed");
}

template <typename Table, typename Handle>
auto Call::find(const Table &In, Handle H, const char *Noun, const char *Rule) {
  auto Found = In.find(H);
  if (!Found) {
    if (In.wasIssued(H))
      breach(Rule, fmt::format("the {} no longer exists", Noun));
    refuse(CUDA_ERROR_INVALID_HANDLE, fmt::format("the handle is not a live {}", Noun));
  }
  checkHealth(Found->Owner);
  return Found;
}

std::shared_ptr<CudaStream> Call::stream(CUstream Handle) {
  std::shared_ptr<CudaStream> S;
  if (!Handle || Handle == CU_STREAM_LEGACY) {
    S = context().NullStream;
    ++D.Slow.NullStreamUses;
  } else if (Handle == CU_STREAM_PER_THREAD) {
    Context &Current = context();
    std::shared_ptr<CudaStream> &Own = Current.PerThreadStreams[hostThreadId()];
    S = Own ? Own : Own = D.createStream(Current, CudaStream::Role::Blocking);
  } else {
    S = find(D.Streams, Handle, "stream", "C10");
  }
  if (S->Kind == CudaStream::Role::Null)
    S->Frontier.merge(S->Owner.BlockingWork);
  else if (S->Kind == CudaStream::Role::Blocking)
    S->Frontier.merge(S->Owner.NullStream->Frontier);
  return S;
}

std::shared_ptr<Event> Call::event(CUevent Handle) {
  return find(D.Events, Handle, "event", "C10");
}

std::shared_ptr<Link> Call::link(CUlinkState Handle) {
  return find(D.Links, Handle, "link", "C40");
}

std::shared_ptr<Module> Call::module(CUmodule Handle) {
  context();
  return find(D.Modules, Handle, "module", "C43");
}

std::shared_ptr<Function> Call::function(CUfunction Handle) {
  context();
  return find(D.Functions, Handle, "function", "C43");
}

void Call::submit(const std::shared_ptr<CudaStream> &To, decltype(Operation::Work) Work) {
  To->Owner.AllWork.merge(To->Frontier);
  To->Owner.AllWork.add(To->next());
  if (To->Kind == CudaStream::Role::Blocking) {
    To->Owner.BlockingWork.merge(To->Frontier);
    To->Owner.BlockingWork.add(To->next());
  }
  D.Work.submit(Lock, To, std::move(Work));
}

void Call::noteUse(const CudaStream &S, Allocation &Memory, ByteRange Bytes, bool Writes,
                   const char *Routine, const std::string &Caller) const {
  using Kind = UseHistory::Kind;
  const UseHistory::Use New{S.next(), Bytes, Writes ? Kind::Write : Kind::Read,
                            Routine ? Routine + (Caller.empty() ? "" : " at " + Caller) : ""};
  if (auto Block = D.PoolBlocks.find(&Memory);
      Block != D.PoolBlocks.end() && !Block->second->admits(New.When, S.Frontier))
    breach("C28", fmt::format("stream {} uses {}, but is not ordered between its allocation and "
                              "its free",
                              S.Line->Id, Memory.describe()));
  Clock Before = S.Frontier;
  Before.add(New.When);
  if (const UseHistory::Use *Old = Memory.Uses.findConflict(New, Before)) {
    if (Routine || !Old->Routine.empty())
      reportMissingWait(Memory, *Old, New);
    else
      breach("C14", fmt::format(
                        "stream {} {} bytes {} to {} of {}, while stream {} {} bytes {} to {}; "
                        "no event or wait orders the two",
                        S.Line->Id, verbOf(New), Bytes.Begin - Memory.Base, Bytes.End - Memory.Base,
                        Memory.describe(), Old->When.Line->Id, verbOf(*Old),
                        Old->Bytes.Begin - Memory.Base, Old->Bytes.End - Memory.Base));
  }
  Memory.Uses.add(New);
}

void Call::dropSpare(const std::shared_ptr<CudaStream> &Of) {
  if (Of->Spare)
    submit(Of, [&Owner = D, Block = std::exchange(Of->Spare, nullptr)] { Owner.release(*Block); });
}

void Call::stall(Clock Work, Context &C) {
  D.Work.wait(Lock, std::move(Work));
  require(!D.Work.stopped(), "the driver has shut down", CUDA_ERROR_DEINITIALIZED);
  checkHealth(C);
}

void Call::stallDevice(Context &C) {
  ++D.Slow.DeviceWaits;
  stall(C.AllWork, C);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): others may change the original meanwhile.
void Call::synchronize(Clock Work, Context &C) {
  stall(Work, C);
  observe(Work);
  flushOutput(C); // As on an H100, neither a query nor the process's exit does this.
}

CUresult Call::query(const Clock &Work, Context &C, uint32_t &Unanswered) {
  if (!Work.observed()) {
    if (!settings().Eager &&
        Unanswered++ < MinUnanswered + D.Dice.below(MaxUnanswered - MinUnanswered + 1))
      return CUDA_ERROR_NOT_READY;
    bool Done = D.Work.poll(Work);
    checkHealth(C);
    if (!Done)
      return CUDA_ERROR_NOT_READY;
  }
  Unanswered = 0;
  observe(Work);
  return CUDA_SUCCESS;
}

void Call::observe(const Clock &Work) {
  Work.observe();
  D.updateManagedProtection();
}

void flushOutput(Context &C) {
  if (C.Output.empty())
    return;
  std::fwrite(C.Output.data(), 1, C.Output.size(), stdout);
  std::fflush(stdout);
  C.Output.clear();
}

CUresult answer(std::string_view Name, const Refusal &R) {
  record().refusal(Name, errorName(R.Code), R.Reason);
  if (R.IsSimulatorLimit)
    reportError(fmt::format("{}: {}", Name, R.Reason));
  return R.Code;
}

} // namespace ferry::sim::cuda
