// The runtime's own thread: it calls the client's handlers, runs work that nobody waits for, and
// reports queues that can never go on.
#include "utils/simulator/engine/settings.h"
#include "utils/simulator/hsa/driver.h"
#include "utils/simulator/hsa/ring.h"

#include <thread>

using namespace std::chrono_literals;
using std::chrono::steady_clock;

namespace ferry::sim::hsa {
namespace {

constexpr auto Tick = 5ms;
/// When a kernel that nobody waits for runs anyway: the host may be watching memory.
constexpr auto KernelNeglect = 250ms;

thread_local bool IsRuntimeThread = false;

bool hasCallDue(const Driver &D) {
  return !D.Notices.empty() || std::ranges::any_of(D.Handlers, &Handler::isDue);
}

bool hasWork(const Driver &D) {
  return !D.Pending.unfinished().empty() || std::ranges::any_of(D.Queues, [](const Queue *Q) {
    return !Q->Dead && Q->Fetched < Q->WriteIndex;
  });
}

void callOneHandler(Driver &D, Scheduler::Lock &Held) {
  auto Due = std::ranges::partition(D.Handlers, std::not_fn(&Handler::isDue));
  auto Chosen = Due.begin() + D.Dice.below(Due.size());
  Handler H = std::move(*Chosen);
  D.Handlers.erase(Chosen);
  --H.Watched->Watchers;
  D.acquire(*H.Watched);
  if (Held.without([&, Value = H.Watched->Value] { return H.Function(Value, H.Data); }) &&
      D.References) {
    ++H.Watched->Watchers;
    D.Pending.want(*H.Watched);
    D.Pending.advance();
    D.Handlers.push_back(std::move(H));
  }
}

/// Says whether there is work that this thread has to run, in case no other does.
bool wantNeglectedWork(Driver &D) {
  bool Found = false;
  Instant Now = steady_clock::now();
  for (const auto &[Serial, T] : D.Pending.unfinished())
    if (settings().Eager || !D.Handlers.empty() || Now - T->SubmittedAt > KernelNeglect) {
      if (T->What == Task::Kind::Dispatch && Now - T->SubmittedAt > KernelNeglect)
        D.Pending.want(*T);
      Found |= T->Wanted;
    }
  D.Pending.advance();
  return Found;
}

/// It counts ticks rather than time, so that a process that was paused is not blamed.
void watchQueue(Queue &Q) {
  bool Stuck = !Q.Dead && Q.Fetched < Q.WriteIndex && Q.Fetched - Q.ReadIndex < Q.size();
  Q.StuckTicks = Stuck && std::exchange(Q.StuckAt, Q.Fetched) == Q.Fetched ? Q.StuckTicks + 1 : 0;
  if (Q.StuckTicks != static_cast<uint64_t>(settings().Watchdog / Tick) + 1)
    return;
  bool Published = isPublished(Q, Q.Fetched);
  breach(Published ? "H25" : "H24",
         fmt::format("queue {} has stood still for {} ms (FERRY_SIM_WATCHDOG): packet {} {}",
                     Q.Public.id, settings().Watchdog.count(), Q.Fetched,
                     Published ? "is published, but the doorbell has not been rung"
                               : "is claimed, but has not been published"));
}

[[noreturn]] void run(Driver &D) {
  IsRuntimeThread = true;
  Scheduler::Lock Held(D.Work, false);
  Instant NextTick = steady_clock::now();
  for (bool Drives = false, Parked = false;;) {
    uint64_t Seen = D.Pending.submitted();
    D.Work.waitUntil(
        Held, [&] { return hasCallDue(D) || (Parked && hasWork(D)); },
        Parked ? Instant::max() : NextTick,
        Drives ? Scheduler::Role::Runs : Scheduler::Role::Sleeps);
    if (!D.Notices.empty()) {
      std::function<void()> Notice = std::move(D.Notices.front());
      D.Notices.pop_front();
      Held.without(Notice);
    } else if (hasCallDue(D)) {
      callOneHandler(D, Held);
    }
    if (std::exchange(Parked, false)) {
      NextTick = steady_clock::now() + Tick;
    } else if (steady_clock::now() >= NextTick) {
      NextTick = steady_clock::now() + Tick;
      fetchPackets(D);
      Drives = wantNeglectedWork(D);
      for (Queue *Q : D.Queues)
        watchQueue(*Q);
      Parked = !hasWork(D) && Seen == D.Pending.submitted();
    }
  }
}

[[noreturn]] void abortAsRocr(std::string_view Reason) {
  printLine(fmt::format("error: {}, so the runtime aborts", Reason));
  std::abort();
}

} // namespace

void startRuntimeThread(Driver &D) {
  std::thread([&D] { run(D); }).detach();
}

bool onRuntimeThread() { return IsRuntimeThread; }

void postQueueError(Driver &D, Queue &Q, Status Code) {
  D.Notices.emplace_back([&Q, Code] {
    if (!Q.OnError)
      abortAsRocr(fmt::format("queue {} has no callback for {}", Q.Public.id, statusName(Code)));
    Q.OnError(static_cast<hsa_status_t>(Code), &Q.Public, Q.ErrorData);
  });
}

void postMemoryFault(Driver &D, const hsa_amd_gpu_memory_fault_info_t &Info) {
  D.Notices.emplace_back([Handlers = D.EventHandlers, Info] {
    hsa_amd_event_t Event{};
    Event.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT;
    Event.memory_fault = Info;
    bool Handled = false;
    for (auto [Function, Data] : Handlers)
      Handled |= Function(&Event, Data) == HSA_STATUS_SUCCESS;
    if (!Handled)
      abortAsRocr("no system event handler has accepted the memory fault");
  });
}

} // namespace ferry::sim::hsa
