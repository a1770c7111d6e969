// Starting and ending the runtime, and its place in the process: fork, exit and the host's faults.
#include "utils/simulator/engine/count_report.h"
#include "utils/simulator/engine/host_memory.h"
#include "utils/simulator/engine/settings.h"
#include "utils/simulator/hsa/driver.h"

#include <pthread.h>

using namespace ferry::sim;
using namespace ferry::sim::hsa;

namespace {

std::atomic<bool> Attached = false;
bool Forked = false;
/// What the client had left when it last shut the runtime down.
Tally LeftAtShutDown;

Tally listAlive(const Driver &D) {
  Tally Alive{{"queues", D.Queues.size()},
              {"signals", D.Signals.all().size() - D.Queues.size()},
              {"readers", D.Readers.all().size()},
              {"executables", D.Executables.all().size()}};
  constexpr std::pair<MemoryKind, const char *> Kinds[] = {{MemoryKind::Device, "device"},
                                                           {MemoryKind::Pinned, "pinned"},
                                                           {MemoryKind::Alias, "registered"},
                                                           {MemoryKind::Registered, "registered"}};
  for (auto [Kind, Name] : Kinds) {
    uint64_t &Count = Alive[fmt::format("{}_allocations", Name)];
    uint64_t &Bytes = Alive[fmt::format("{}_bytes", Name)];
    for (const auto &[Base, B] : D.Buffers)
      if (B->Memory->Kind == Kind) {
        ++Count;
        Bytes += B->Memory->Size;
      }
  }
  return Alive;
}

/// ROCr goes on working during exit, so this comes as late as it can, and stops nothing.
[[gnu::destructor]] void writeSummary() {
  if (!Attached || Forked || (!record().enabled() && !settings().Counts))
    return;
  Driver &D = Driver::get();
  Scheduler::Lock Held(D.Work, false);
  printCounts("AMD");
  Tally Calls;
  for (const auto &[Name, Counter] : D.Calls)
    if (Counter.Calls)
      Calls.emplace(Name, Counter.Calls);
  record().summary("hsa", Calls,
                   {{"queues_made", D.Slow.QueuesMade},
                    {"cross_stream_waits", D.Slow.CrossStreamWaits},
                    {"signals_made", D.Slow.SignalsMade},
                    {"pool_allocations", D.Slow.PoolAllocations},
                    {"frees", D.Slow.Frees},
                    {"locks", D.Slow.Locks},
                    {"blocking_copies", D.Slow.BlockingCopies},
                    {"misdirected_copies", D.Slow.MisdirectedCopies},
                    {"code_object_loads", D.Slow.CodeObjectLoads},
                    {"symbol_lookups", D.Slow.SymbolLookups}},
                   D.References ? listAlive(D) : LeftAtShutDown);
}

/// The thread may hold the lock, so this looks only at what never changes.
void reportHostFault(uint64_t Address) {
  AddressSpace::Region Where = Driver::get().Memory.regionOf(Address);
  if (Where == AddressSpace::Region::Device)
    breach("H8", describeHostTouch(Address));
  else if (Where == AddressSpace::Region::Host)
    breach("H7", fmt::format("the host touched {:#x}, which is pool memory or a ring that has "
                             "been freed, or lies past the end of one",
                             Address));
}

void destroyEverything(Driver &D) {
  LeftAtShutDown = listAlive(D);
  while (!D.Queues.empty())
    D.destroy(*D.Queues.back());
  D.Pending.clear();
  while (!D.Buffers.empty())
    D.release(std::shared_ptr(D.Buffers.begin()->second));
  for (auto &[Address, Kernel] : D.KernelsByAddress)
    Kernel = nullptr;
  D.LockedRanges.clear();
  D.Signals.clear();
  D.InterruptSignals = 0;
  D.Readers.clear();
  D.Executables.clear();
  D.Symbols.clear();
  D.Handlers.clear();
  D.EventHandlers.clear();
  D.Notices.clear();
}

} // namespace

bool ferry::sim::hsa::isForkedChild() { return Forked; }

hsa_status_t hsa_init() {
  return enter(
      __func__,
      [&](Call &C) {
        record().init("hsa");
        require(!C.D.Traits.NoDevice && C.D.Topology.HasGpus, "the machine has no AMD GPU",
                HSA_STATUS_ERROR_OUT_OF_RESOURCES);
        ++C.D.References;
        if (Attached.exchange(true))
          return;
        pthread_atfork(nullptr, nullptr, [] { Forked = true; });
        watchHostFaults(reportHostFault);
        startRuntimeThread(C.D);
      },
      Call::Nothing);
}

hsa_status_t hsa_shut_down() {
  return enter(__func__, [&](Call &C) {
    if (onRuntimeThread())
      C.breach("H2", "called from a handler or a callback");
    if (--C.D.References)
      return;
    auto IsBusy = [](const Queue *Q) { return !Q->Dispatches.observed(); };
    auto IsUsed = [&](const auto &Entry) { return C.D.isInUse(*Entry.second); };
    if (!C.D.HasFaulted &&
        (!C.D.Pending.unfinished().empty() || std::ranges::any_of(C.D.Queues, IsBusy) ||
         std::ranges::any_of(C.D.Buffers, IsUsed)))
      C.breach("H2", "nothing has waited for some packets or copies");
    destroyEverything(C.D);
  });
}

hsa_status_t hsa_status_string(hsa_status_t Code, const char **Text) {
  return enter(
      __func__,
      [&](Call &) {
        require(statusName(Code), "there is no such status");
        output(Text) = statusName(Code);
      },
      Call::Nothing);
}

hsa_status_t hsa_system_get_info(hsa_system_info_t Which, void *Value) {
  return enter(__func__, [&](Call &C) {
    const std::vector<Agent *> &Gpus = C.D.Topology.Gpus;
    switch (static_cast<uint32_t>(Which)) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR:
      return answerWith<uint16_t>(Value, 1);
    case HSA_SYSTEM_INFO_TIMESTAMP:
      return answerWith<uint64_t>(Value, ticksAt(std::chrono::steady_clock::now()));
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
      return answerWith<uint64_t>(Value, TicksPerSecond);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT:
      return answerWith<uint64_t>(Value, UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS:
      return answerWith<hsa_endianness_t>(Value, HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL:
      return answerWith<hsa_machine_model_t>(Value, HSA_MACHINE_MODEL_LARGE);
    case HSA_SYSTEM_INFO_EXTENSIONS:
      return answerWith<std::array<uint8_t, 128>>(Value, {});
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
      return answerWith<bool>(Value, true);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
      return answerWith<bool>(Value, std::ranges::all_of(Gpus, &Agent::Xnack));
    case SystemXnackEnabled:
      if (!C.D.Traits.OldDriver)
        return answerWith<bool>(Value, std::ranges::any_of(Gpus, &Agent::Xnack));
      [[fallthrough]];
    default:
      refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT, "there is no such attribute");
    }
  });
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t Function,
                                                   void *Data) {
  return enter(__func__, [&](Call &C) {
    require(Function, "the handler is null");
    require(!C.D.Traits.NoEventHandler, "another library has the only handler", HSA_STATUS_ERROR);
    C.D.EventHandlers.emplace_back(Function, Data);
  });
}
