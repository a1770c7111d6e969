// Signals, and waiting for them.
#include "utils/simulator/engine/settings.h"
#include "utils/simulator/hsa/driver.h"

using namespace ferry::sim;
using namespace ferry::sim::hsa;

namespace {

constexpr uint32_t MaxInterruptSignals = 4096;
/// One wait in so many returns at once.
constexpr uint32_t EarlyReturnOdds = 8;

hsa_status_t create(const char *Name, hsa_signal_value_t Value, uint32_t Count,
                    const hsa_agent_t *Consumers, uint64_t Attributes, hsa_signal_t *Result) {
  return enter(Name, [&](Call &C) {
    require(Result && (!Count || Consumers), "the result or the consumers are null");
    std::set<const Agent *> Agents;
    for (hsa_agent_t Handle : std::span(Consumers, Count))
      require(Agents.insert(&C.agent(Handle)).second, "a consumer is listed twice");
    bool HasInterrupt = !(Attributes & (HSA_AMD_SIGNAL_AMD_GPU_ONLY | HSA_AMD_SIGNAL_IPC)) &&
                        (!Count || std::ranges::any_of(Agents, &Agent::isCpu));
    require(!HasInterrupt || C.D.InterruptSignals < MaxInterruptSignals,
            "the process has no interrupt event left", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    C.D.InterruptSignals += HasInterrupt;
    ++C.D.Slow.SignalsMade;
    *Result = C.D.Signals.add(std::make_shared<Signal>(Signal{Value, HasInterrupt}));
  });
}

std::shared_ptr<Signal> ordinarySignal(const Call &C, hsa_signal_t Handle) {
  std::shared_ptr<Signal> S = C.signal(Handle);
  if (S->DoorbellOf) {
    C.breach("H34", "a doorbell takes only stores, and belongs to its queue");
    refuse(HSA_STATUS_ERROR_INVALID_SIGNAL, "the signal is a doorbell");
  }
  return S;
}

hsa_signal_value_t load(const char *Name, hsa_signal_t Handle, bool Acquires) {
  return enterOrDie(Name, [&](Call &C) {
    std::shared_ptr<Signal> S = ordinarySignal(C, Handle);
    if (!S->Producers.empty() && C.pollsInEarnest(S->Polls)) {
      C.D.Pending.want(*S);
      C.D.Pending.advance();
      C.D.Work.pollUntil([&] { return S->Producers.empty(); });
    }
    if (Acquires)
      C.D.acquire(*S);
    return S->Value;
  });
}

bool isWatchedByHandler(const Driver &D, const std::shared_ptr<Signal> &S) {
  return std::ranges::count(D.Handlers, S, &Handler::Watched);
}

void store(const char *Name, hsa_signal_t Handle, hsa_signal_value_t Value) {
  enterOrDie(Name, [&](Call &C) {
    std::shared_ptr<Signal> S = C.signal(Handle);
    if (S->DoorbellOf) {
      ringDoorbell(C, *S->DoorbellOf, Value);
      return 0;
    }
    if (!S->Producers.empty())
      C.breach("H35", "the signal is set again before the work that completes it has finished");
    else if (!S->Value && Value && !S->Consumers.empty())
      C.breach("H35", "the signal is set again before the work that waits for it has finished");
    *S = {Value, S->HasInterrupt, nullptr, S->Producers, S->Consumers, S->Watchers};
    if (S->Watchers || !S->Consumers.empty())
      C.advance();
    return 0;
  });
}

void add(const char *Name, hsa_signal_t Handle, uint64_t Amount) {
  enterOrDie(Name, [&](Call &C) {
    ordinarySignal(C, Handle)->Value += Amount;
    C.advance();
    return 0;
  });
}

Instant deadlineAfter(uint64_t Ticks) {
  std::chrono::duration<double> Time(static_cast<double>(Ticks) / TicksPerSecond);
  if (Time > std::chrono::years(1))
    return Instant::max();
  return std::chrono::steady_clock::now() + std::chrono::duration_cast<Instant::duration>(Time);
}

hsa_signal_value_t wait(const char *Name, hsa_signal_t Handle, hsa_signal_condition_t Condition,
                        hsa_signal_value_t Value, uint64_t Timeout, hsa_wait_state_t State,
                        bool Acquires) {
  return enterOrDie(Name, [&](Call &C) {
    std::shared_ptr<Signal> S = ordinarySignal(C, Handle);
    require(Condition <= HSA_SIGNAL_CONDITION_GTE, "there is no such condition");
    if (State == HSA_WAIT_STATE_BLOCKED && !S->HasInterrupt)
      C.breach("H37", "the host cannot sleep on a signal that only GPUs were to consume");
    auto Done = [&] { return S->meets(Condition, Value); };
    if (!Done() && Timeout && onRuntimeThread())
      C.breach("H38", "a handler waits, and so holds up every other");
    if (!Done() && C.D.Dice.below(EarlyReturnOdds)) {
      ++S->Watchers;
      C.D.Pending.want(*S);
      C.D.Pending.advance();
      Instant Deadline = deadlineAfter(Timeout);
      C.D.Work.waitUntil(C.Lock, Done, Deadline);
      // However short the timeouts, a loop of waits has to get somewhere.
      C.D.Work.pollUntil(
          [&, First = true]() mutable { return !std::exchange(First, false) || Done(); });
      --S->Watchers;
    }
    if (Acquires)
      C.D.acquire(*S);
    return S->Value;
  });
}

} // namespace

hsa_status_t hsa_signal_create(hsa_signal_value_t Value, uint32_t Count,
                               const hsa_agent_t *Consumers, hsa_signal_t *Result) {
  return create(__func__, Value, Count, Consumers, 0, Result);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t Value, uint32_t Count,
                                   const hsa_agent_t *Consumers, uint64_t Attributes,
                                   hsa_signal_t *Result) {
  return create(__func__, Value, Count, Consumers, Attributes, Result);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t Handle) {
  return enter(__func__, [&](Call &C) {
    require(Handle.handle, "the handle is null");
    std::shared_ptr<Signal> S = ordinarySignal(C, Handle);
    if (!S->Producers.empty() || !S->Consumers.empty() || isWatchedByHandler(C.D, S))
      C.breach("H35", "a packet, a copy or a handler still uses the signal");
    C.D.InterruptSignals -= S->HasInterrupt;
    C.D.Signals.remove(Handle);
  });
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t Handle, hsa_signal_condition_t Condition,
                                          hsa_signal_value_t Value, hsa_amd_signal_handler Function,
                                          void *Data) {
  return enter(__func__, [&](Call &C) {
    require(Function && Condition <= HSA_SIGNAL_CONDITION_GTE, "bad handler or condition");
    std::shared_ptr<Signal> S = ordinarySignal(C, Handle);
    require(S->HasInterrupt, "the signal raises no interrupt", HSA_STATUS_ERROR_INVALID_SIGNAL);
    C.D.Handlers.push_back({S, Condition, Value, Function, Data});
    ++S->Watchers;
    C.D.Pending.want(*S);
    C.advance();
    // Let the handler start before this call returns.
    if (settings().Eager && !onRuntimeThread() && S->meets(Condition, Value))
      C.D.Work.waitUntil(
          C.Lock, [&] { return !isWatchedByHandler(C.D, S); }, deadlineAfter(TicksPerSecond / 1000),
          Scheduler::Role::Sleeps);
  });
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t S) { return load(__func__, S, true); }
hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t S) { return load(__func__, S, false); }

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t S, hsa_signal_condition_t Condition,
                                             hsa_signal_value_t Value, uint64_t Timeout,
                                             hsa_wait_state_t State) {
  return wait(__func__, S, Condition, Value, Timeout, State, true);
}

hsa_signal_value_t hsa_signal_wait_relaxed(hsa_signal_t S, hsa_signal_condition_t Condition,
                                           hsa_signal_value_t Value, uint64_t Timeout,
                                           hsa_wait_state_t State) {
  return wait(__func__, S, Condition, Value, Timeout, State, false);
}

#define FERRY_SIGNAL_STORES(Order)                                                                 \
  void hsa_signal_store_##Order(hsa_signal_t S, hsa_signal_value_t Value) {                        \
    store(__func__, S, Value);                                                                     \
  }                                                                                                \
  void hsa_signal_silent_store_##Order(hsa_signal_t S, hsa_signal_value_t Value) {                 \
    store(__func__, S, Value);                                                                     \
  }
FERRY_SIGNAL_STORES(relaxed)
FERRY_SIGNAL_STORES(screlease)

#define FERRY_SIGNAL_ARITHMETIC(Order)                                                             \
  void hsa_signal_add_##Order(hsa_signal_t S, hsa_signal_value_t Value) {                          \
    add(__func__, S, Value);                                                                       \
  }                                                                                                \
  void hsa_signal_subtract_##Order(hsa_signal_t S, hsa_signal_value_t Value) {                     \
    add(__func__, S, -static_cast<uint64_t>(Value));                                               \
  }
FERRY_SIGNAL_ARITHMETIC(relaxed)
FERRY_SIGNAL_ARITHMETIC(screlease)
FERRY_SIGNAL_ARITHMETIC(scacquire)
FERRY_SIGNAL_ARITHMETIC(scacq_screl)

/// Hardware would give stale numbers where this refuses.
template <typename Times>
static void answerWithTimes(const Call &C, hsa_signal_t Handle, Times *Result) {
  const std::shared_ptr<Signal> S = C.signal(Handle);
  if (!S->Times || !S->Producers.empty())
    refuse(HSA_STATUS_ERROR, "the signal's work is unfinished, or profiling was off for it");
  output(Result) = {ticksAt(S->Times->first), ticksAt(S->Times->second)};
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t Gpu, hsa_signal_t Handle,
                                                 hsa_amd_profiling_dispatch_time_t *Result) {
  return enter(__func__, [&](Call &C) {
    C.agent(Gpu);
    answerWithTimes(C, Handle, Result);
  });
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t Handle,
                                                   hsa_amd_profiling_async_copy_time_t *Result) {
  return enter(__func__, [&](Call &C) { answerWithTimes(C, Handle, Result); });
}
