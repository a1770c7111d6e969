#include "plugins/amdgpu/pipeline.h"

#include "plugins/amdgpu/dispatch.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace ferry::plugin::amdgpu {
namespace {

/// Each step takes a signal, and a process has only a few thousand that a thread can sleep on.
constexpr size_t MostStepsInFlight = 16;

} // namespace

Error Pipeline::advance() {
  FERRY_TRY(retireFinished());
  for (; !Held.empty(); Held.pop()) {
    Expected<bool> Issued = std::visit([&](auto &Work) { return issue(Work); }, Held.front().Work);
    if (!Issued || !*Issued)
      return Issued.takeError();
    (InFlight.empty() ? Completed : InFlight.back().Completes) = Held.front().Sequence;
  }
  return {};
}

bool Pipeline::retract(uint64_t Sequence) {
  if (Held.empty() || Held.front().Sequence != Sequence)
    return false;
  if (auto *Copy = std::get_if<Transfer>(&Held.front().Work);
      Copy && (Copy->Issued || Copy->Halfway))
    return false;
  if (auto *Kernel = std::get_if<Launch>(&Held.front().Work))
    Arguments.giveBack(Kernel->Arguments);
  Held.pop();
  return true;
}

Ticket Pipeline::obstacleTo(uint64_t Sequence) {
  const Ticket *Other = Held.empty() || Held.front().Sequence > Sequence
                            ? nullptr
                            : std::get_if<Ticket>(&Held.front().Work);
  return Other ? *Other : Ticket{};
}

void Pipeline::listKernels(const hsa_queue_t *Queue, std::vector<std::string> &Names) {
  if (!Borrowed || (Queue && Borrowed->raw() != Queue))
    return;
  // Kernels behind the first unfinished one have not started.
  auto Running = std::ranges::find_if(InFlight, [&](const Step &Each) {
    return Gpu.Hsa.hsa_signal_load_scacquire(Each.Done->Raw) != 0;
  });
  if (Running != InFlight.end() && Running->Code)
    Names.push_back(Running->Code->Name);
}

Error Pipeline::retireFinished() {
  for (; !InFlight.empty(); InFlight.pop()) {
    Step &Oldest = InFlight.front();
    hsa_signal_value_t Value = Gpu.Hsa.hsa_signal_load_scacquire(Oldest.Done->Raw);
    if (Value < 0)
      return failure("the GPU's copy engine reported a failure; see the kernel's log (dmesg)");
    if (Value > 0)
      break;
    if (Oldest.Timed) [[unlikely]]
      FERRY_TRY(readTime(Oldest));
    if (!Oldest.UnpackTo.empty())
      std::memcpy(Oldest.UnpackTo.data(), Oldest.Staged, Oldest.UnpackTo.size());
    if (Oldest.Staged)
      Staging.giveBack(Oldest.Staged);
    if (Oldest.Code)
      Arguments.giveBack(Oldest.Arguments);
    if (Oldest.Awaited)
      --Oldest.Awaited->Users;
    --Oldest.Done->Users;
    Completed = std::max(Completed, Oldest.Completes);
  }
  releaseQueueIfIdle();
  return {};
}

Error Pipeline::readTime(const Step &Finished) {
  hsa_amd_profiling_dispatch_time_t Kernel{};
  hsa_amd_profiling_async_copy_time_t Copy{};
  FERRY_TRY(Finished.Code ? FERRY_HSA(Gpu.Hsa, hsa_amd_profiling_get_dispatch_time, Gpu.Handle,
                                      Finished.Done->Raw, &Kernel)
                          : FERRY_HSA(Gpu.Hsa, hsa_amd_profiling_get_async_copy_time,
                                      Finished.Done->Raw, &Copy));
  uint64_t Ticks = 0;
  const uint64_t Before = steadyNow();
  FERRY_TRY(FERRY_HSA(Gpu.Hsa, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP, &Ticks));
  const auto OnHost = [&, Now = std::midpoint(Before, steadyNow())](uint64_t Then) {
    return Now - static_cast<int64_t>(static_cast<int64_t>(Ticks - Then) * 1e9 /
                                      Gpu.Whole.TicksPerSecond);
  };
  // The two clocks are matched anew each time, but a stream's steps cannot overlap.
  const uint64_t Seen = OnHost(Finished.Code ? Kernel.start : Copy.start);
  const uint64_t Start = std::max({Seen, EndOfLastTimed, Finished.Timed->NotBefore});
  EndOfLastTimed = Start + (OnHost(Finished.Code ? Kernel.end : Copy.end) - Seen);
  Finished.Timed->cover(Start, EndOfLastTimed);
  return {};
}

void Pipeline::releaseQueueIfIdle() {
  if (Borrowed && !hasKernelInFlight())
    QueuePool::release(*std::exchange(Borrowed, nullptr), std::exchange(HasQueueToItself, false));
}

Expected<Signal *> Pipeline::nextSignal() {
  if (InFlight.size() >= MostStepsInFlight)
    return nullptr;
  Expected<Signal *> Idle = Signals.idle();
  // With the driver out of signals, the stream makes do with those that it has.
  if (!Idle && Signals.anyInUse())
    return nullptr;
  return Idle;
}

void Pipeline::track(const Step &Issued) {
  ++Issued.Done->Users;
  if (Issued.Awaited)
    ++Issued.Awaited->Users;
  InFlight.push(Issued);
  InFlight.back().Timed = Held.front().Timed;
}

Expected<bool> Pipeline::issue(const Launch &Kernel) {
  Expected<Signal *> Done = nextSignal();
  if (!Done || !*Done)
    return Done ? Expected<bool>(false) : Done.takeError();

  Step Next{.Done = *Done, .Code = Kernel.Code, .Arguments = Kernel.Arguments, .UnpackTo = {}};
  Queue::Dependence After;
  if (InFlight.empty()) {
    Borrowed = &Queues.share();
  } else if (hasKernelInFlight()) {
    HasQueueToItself = HasQueueToItself || Queues.upgrade(*Borrowed);
    After.EarlierPackets = true;
  } else {
    Borrowed = Queues.reserve();
    HasQueueToItself = Borrowed != nullptr;
    Next.Awaited = InFlight.back().Done;
    After.Signal = Next.Awaited->Raw;
  }
  if (!InFlight.empty() && !HasQueueToItself)
    return false;

  hsa_kernel_dispatch_packet_t Packet = Kernel.Packet;
  Packet.completion_signal = Next.Done->Raw;
  setQueueArgument(*Kernel.Code, Kernel.Arguments.data(), Borrowed->raw());
  if (!Borrowed->trySubmit(Packet, After)) {
    releaseQueueIfIdle();
    return false;
  }
  track(Next);
  return true;
}

Expected<bool> Pipeline::issue(const Meeting &Barrier) {
  if (!InFlight.empty())
    return false;
  Gpu.Hsa.hsa_signal_store_screlease(Barrier.Go->Raw, 0);
  if (Gpu.Hsa.hsa_signal_load_scacquire(Barrier.Passed->Raw) > 0)
    return false;
  --Barrier.Go->Users;
  --Barrier.Passed->Users;
  return true;
}

Expected<bool> Pipeline::issue(Transfer &Copy) {
  if (hasKernelInFlight())
    return false;
  // The host reads the source now, and an earlier copy may yet write to it.
  if (Copy.Way == Transfer::Route::FromPageable && !Copy.Issued &&
      std::ranges::any_of(InFlight, [](const Step &Each) { return !Each.UnpackTo.empty(); }))
    return false;
  while (Copy.Issued < Copy.Bytes) {
    Expected<Signal *> Done = nextSignal();
    if (!Done || !*Done)
      return Done ? Expected<bool>(false) : Done.takeError();
    if (Expected<bool> Went = issuePart(Copy, **Done); !Went || !*Went)
      return Went;
  }
  return true;
}

Expected<bool> Pipeline::issuePart(Transfer &Copy, Signal &Done) {
  using Route = Transfer::Route;
  bool NeedsBuffer =
      Copy.Way != Route::Direct && !Copy.Halfway && !(Copy.Way == Route::Fill && Copy.Issued);
  std::byte *Buffer = NeedsBuffer ? Staging.take() : nullptr;
  if (NeedsBuffer && !Buffer)
    return false;

  Step Next;
  Next.Done = &Done;
  Next.Awaited = InFlight.empty() ? nullptr : InFlight.back().Done;
  Next.Staged = Buffer;
  size_t Left = Copy.Bytes - Copy.Issued, Bytes = std::min(Left, StagingBuffers::Bytes);
  std::byte *To = Copy.To + Copy.Issued;
  const std::byte *From = Buffer;
  hsa_agent_t ToAgent = Copy.ToAgent, FromAgent = Copy.FromAgent;
  switch (Copy.Way) {
  case Route::Direct:
    From = Copy.From;
    Bytes = Left;
    break;
  case Route::FromPageable:
    std::memcpy(Buffer, Copy.From + Copy.Issued, Bytes);
    break;
  case Route::ToPageable:
    Next.UnpackTo = {std::exchange(To, Buffer), Bytes};
    From = Copy.From + Copy.Issued;
    break;
  case Route::ThroughHost:
    // The second half gives the buffer back.
    Next.Staged = Copy.Halfway;
    From = Buffer ? Copy.From + Copy.Issued : Copy.Halfway;
    To = Buffer ? Buffer : To;
    (Buffer ? ToAgent : FromAgent) = Gpu.Cpu;
    break;
  case Route::Fill:
    // The driver's own fill blocks and is in no order, so the filled part is doubled instead.
    if (Buffer) {
      std::memset(Buffer, Copy.FillValue, Bytes);
      FromAgent = Gpu.Cpu;
    } else {
      From = Copy.To;
      Bytes = std::min(Left, Copy.Issued);
    }
    break;
  }

  if (Error Failure =
          FERRY_HSA(Gpu.Hsa, hsa_amd_memory_async_copy, To, ToAgent, From, FromAgent, Bytes,
                    Next.Awaited ? 1 : 0, Next.Awaited ? &Next.Awaited->Raw : nullptr, Done.Raw)) {
    if (Buffer)
      Staging.giveBack(Buffer);
    return Failure;
  }
  track(Next);
  Copy.Halfway = Copy.Way == Route::ThroughHost ? Buffer : nullptr;
  if (!Copy.Halfway)
    Copy.Issued += Bytes;
  return true;
}

} // namespace ferry::plugin::amdgpu
