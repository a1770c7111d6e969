// The state of the simulated runtime, and what every entry point does on its way in.
#pragma once

#include "utils/simulator/engine/handle_table.h"
#include "utils/simulator/engine/record.h"
#include "utils/simulator/engine/report.h"
#include "utils/simulator/engine/scheduler.h"
#include "utils/simulator/hsa/coherence.h"
#include "utils/simulator/hsa/tasks.h"

#include <fmt/format.h>

namespace ferry::sim::hsa {

/// What FERRY_SIM_FAIL and the record call a dispatch packet, and a copy that fails as it runs.
inline constexpr std::string_view DispatchPseudoCall = "hsa_dispatch", CopyPseudoCall = "hsa_copy";

inline uint64_t ticksAt(Instant When) {
  return std::chrono::duration<double, std::ratio<1, TicksPerSecond>>(When.time_since_epoch())
      .count();
}

/// Legal but slow things that a client did. Tests put limits on them.
struct Counts {
  uint64_t QueuesMade = 0, CrossStreamWaits = 0, SignalsMade = 0, PoolAllocations = 0, Frees = 0;
  uint64_t Locks = 0, BlockingCopies = 0, MisdirectedCopies = 0, CodeObjectLoads = 0,
           SymbolLookups = 0;
};

/// Guarded by the lock of Work, but for the constant members. Never destroyed.
struct Driver {
  /// Reads and checks the settings on first use.
  static Driver &get();

  /// Counts a call, and gives the error that FERRY_SIM_FAIL has for it. \p Name must last.
  std::optional<Status> countCall(std::string_view Name);

  /// Only its owner has access. Refuses with OUT_OF_RESOURCES.
  std::shared_ptr<Buffer> allocate(MemoryKind Kind, uint64_t Size, Agent &Owner, uint64_t Alignment,
                                   const Pool *Source = nullptr);
  std::shared_ptr<Buffer> add(Buffer New);
  void release(const std::shared_ptr<Buffer> &B);
  std::shared_ptr<Buffer> bufferAt(uint64_t Address) const;
  /// Whether unfinished work, or work whose end the host has not seen, is known to use \p B.
  bool isInUse(const Buffer &B) const;

  /// The host learns what has completed \p S.
  void acquire(Signal &S);
  void destroy(Queue &Q);

  const Profile Traits = Profile::fromSettings();
  const Machine Topology;
  AddressSpace Memory;
  Scheduler Work{Memory, {.Serial = Traits.Serial, .NewestFirst = true}};
  Coherence Caches{Memory};
  Tasks Pending{*this};
  Random Dice;
  uint32_t References = 0;
  bool HasFaulted = false, TimesCopies = false;

  HandleTable<hsa_signal_t, Signal, 6> Signals;
  HandleTable<hsa_code_object_reader_t, Reader, 7> Readers;
  HandleTable<hsa_executable_t, Executable, 8> Executables;
  HandleTable<hsa_executable_symbol_t, Symbol, 9> Symbols;
  /// Null once the executable is destroyed.
  std::unordered_map<uint64_t, std::shared_ptr<Symbol>> KernelsByAddress;
  std::unordered_map<uint64_t, std::shared_ptr<Buffer>> Buffers;
  /// By the host's address.
  std::multimap<uint64_t, std::shared_ptr<Buffer>> LockedRanges;
  std::vector<Queue *> Queues;
  std::deque<Queue> AllQueuesEver;
  uint32_t InterruptSignals = 0;

  std::vector<Handler> Handlers;
  std::vector<std::pair<hsa_amd_system_event_callback_t, void *>> EventHandlers;
  /// For the runtime's thread to run, without the lock.
  std::deque<std::function<void()>> Notices;

  struct CallCounter {
    uint64_t Calls = 0;
    /// FERRY_SIM_FAIL's errors, by the number of the call.
    std::map<uint64_t, Status> Failures;
  };
  std::unordered_map<std::string_view, CallCounter> Calls;
  Counts Slow;

private:
  Driver();
};

/// One call of the API, holding the lock. Whatever finds a handle refuses a bad one.
class Call {
public:
  /// What the call may be made without.
  enum Needs { Initialization, Nothing };

  Call(std::string_view Name, Needs Precondition);

  Agent &agent(hsa_agent_t Handle) const;
  const Pool &pool(hsa_amd_memory_pool_t Handle) const;
  std::shared_ptr<Signal> signal(hsa_signal_t Handle) const;

  /// Starts what this call has made possible. In eager mode, also finishes it.
  void advance();
  /// Counts a poll. In lazy mode the first few find that nothing has happened.
  bool pollsInEarnest(uint32_t &Polls) const;

  /// Names this call in the report.
  void breach(std::string_view Rule, std::string_view Text) const;

  Driver &D;
  const std::string_view Name;
  Scheduler::Lock Lock;
};

// The runtime's own thread, which calls the client's handlers and watches the queues.
void startRuntimeThread(Driver &D);
bool onRuntimeThread();
void postQueueError(Driver &D, Queue &Q, Status Code);
void postMemoryFault(Driver &D, const hsa_amd_gpu_memory_fault_info_t &Info);

bool isForkedChild();
/// Prints what the client could not know from the code alone, and records the rest.
hsa_status_t answer(std::string_view Name, const Refusal &R);

/// Runs \p Body as the entry point \p Name.
template <typename Function>
hsa_status_t enter(std::string_view Name, Function Body,
                   Call::Needs Needed = Call::Initialization) {
  // The lock may have been held at the fork, so it is not touched.
  if (isForkedChild()) {
    breach("H3", fmt::format("{}: called in the child of a process that has used HSA", Name));
    return HSA_STATUS_ERROR_NOT_INITIALIZED;
  }
  try {
    Call C(Name, Needed);
    Body(C);
    return HSA_STATUS_SUCCESS;
  } catch (const Refusal &R) {
    return answer(Name, R);
  } catch (const std::bad_alloc &) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
}

/// For an entry point that has no status to return, and so would crash on hardware.
template <typename Function> uint64_t enterOrDie(std::string_view Name, Function Body) {
  uint64_t Result = 0;
  hsa_status_t Code = enter(Name, [&](Call &C) { Result = Body(C); });
  if (Code == HSA_STATUS_ERROR_NOT_INITIALIZED)
    breach("H2", fmt::format("{}: the runtime is not initialized, so no handle is alive", Name));
  if (Code != HSA_STATUS_SUCCESS)
    reportFatal(fmt::format("{}: cannot go on after {}", Name, statusName(Code)));
  return Result;
}

/// Calls \p Visit, without the lock, for each item that \p List gives, until one does not succeed.
template <typename Lister, typename Visitor>
hsa_status_t iterate(std::string_view Name, bool HasCallback, Lister List, Visitor Visit) {
  std::invoke_result_t<Lister, Call &> Items;
  hsa_status_t Code = enter(Name, [&](Call &C) {
    require(HasCallback, "the callback is null");
    Items = List(C);
  });
  for (size_t I = 0; I < Items.size() && Code == HSA_STATUS_SUCCESS; ++I)
    Code = Visit(Items[I]);
  return Code;
}

/// A store to the queue's doorbell.
void ringDoorbell(Call &C, Queue &Q, uint64_t Index);
hsa_amd_memory_pool_access_t accessOf(const Driver &D, const Agent &Visitor, const Pool &P);

} // namespace ferry::sim::hsa
