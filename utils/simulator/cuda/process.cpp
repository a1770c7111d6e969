// The driver's place in its process: threads, fork, exit and the host's own faults.
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/engine/count_report.h"
#include "utils/simulator/engine/host_memory.h"

#include <cstdlib>
#include <dlfcn.h>
#include <pthread.h>

namespace ferry::sim::cuda {
namespace {

bool Forked = false;

template <typename Table> uint64_t countAlive(const Table &Handles) {
  return std::count_if(Handles.all().begin(), Handles.all().end(),
                       [](const auto &Entry) { return !Entry.second->Owner.Destroyed; });
}

Tally listAlive(const Driver &D) {
  Tally Alive{{"contexts", 0},
              {"streams", countAlive(D.Streams)},
              {"events", countAlive(D.Events)},
              {"modules", countAlive(D.Modules)}};
  for (const auto &[Handle, C] : D.Contexts.all())
    Alive["contexts"] += !C->Destroyed;
  constexpr std::pair<MemoryKind, const char *> Kinds[] = {{MemoryKind::Device, "device"},
                                                           {MemoryKind::Heap, "heap"},
                                                           {MemoryKind::Pinned, "pinned"},
                                                           {MemoryKind::Managed, "managed"},
                                                           {MemoryKind::Registered, "registered"}};
  for (auto [Kind, Name] : Kinds) {
    uint64_t &Count = Alive[fmt::format("{}_allocations", Name)];
    uint64_t &Bytes = Alive[fmt::format("{}_bytes", Name)];
    for (const auto &[Base, A] : D.Memory.allocations())
      if (auto Block = D.PoolBlocks.find(A.get());
          A->Kind == Kind && (Block == D.PoolBlocks.end() || !Block->second->freed())) {
        ++Count;
        Bytes += A->Size;
      }
  }
  return Alive;
}

void writeSummary(const Driver &D) {
  Tally Calls;
  for (const auto &[Name, Counter] : D.Calls)
    if (Counter.Calls)
      Calls.emplace(Name, Counter.Calls);
  record().summary("cuda", Calls,
                   {{"null_stream_uses", D.Slow.NullStreamUses},
                    {"timed_events", D.Slow.TimedEvents},
                    {"device_waits", D.Slow.DeviceWaits},
                    {"pinned_allocations", D.Slow.PinnedAllocations},
                    {"frees", D.Slow.Frees},
                    {"blocking_pageable_copies", D.Slow.BlockingPageableCopies},
                    {"module_loads", D.Slow.ModuleLoads},
                    {"function_lookups", D.Slow.FunctionLookups},
                    {"stack_resizes", D.Slow.StackResizes}},
                   listAlive(D));
}

/// Work in flight is abandoned, and threads that wait for it get DEINITIALIZED.
void shutDown(int, void *) {
  if (Forked)
    return;
  Driver &D = Driver::get();
  Scheduler::Lock Held(D.Work);
  D.Work.stop();
  D.KernelsOwningManagedMemory = {};
  D.updateManagedProtection();
  printCounts("NVIDIA");
  if (record().enabled())
    writeSummary(D);
}

/// The thread may hold the lock, so this looks only at what never changes.
void reportHostFault(uint64_t Address) {
  const Driver &D = Driver::get();
  switch (D.Memory.regionOf(Address)) {
  case AddressSpace::Region::Elsewhere:
    break;
  case AddressSpace::Region::Device:
    breach("C25", describeHostTouch(Address));
    break;
  case AddressSpace::Region::Managed:
    if (D.Traits.ExclusiveManaged)
      breach("C34", fmt::format("the host touched managed memory at {:#x} while a kernel may be "
                                "running, or after it was freed",
                                Address));
    [[fallthrough]];
  case AddressSpace::Region::Host:
    breach("C26", fmt::format("the host touched {:#x}, which is pinned or managed memory that has "
                              "been freed, or lies past the end of some",
                              Address));
    break;
  }
}

} // namespace

std::vector<Context *> &contextStack() {
  // Not a thread_local object: that would be destroyed before the main thread's exit handlers run.
  using Stack = std::vector<Context *>;
  thread_local Stack *Own = nullptr;
  static const pthread_key_t Owner = [] {
    pthread_key_t Key;
    if (pthread_key_create(&Key, [](void *) { delete std::exchange(Own, nullptr); }))
      reportFatal("cannot create a thread-specific key");
    return Key;
  }();
  if (!Own) {
    Own = new Stack;
    pthread_setspecific(Owner, Own);
  }
  return *Own;
}

bool isForkedChild() { return Forked; }

void attachToProcess() {
  // No client can redirect a call that goes past this library's table of imports.
  if (Driver::get().Traits.EarlyShutdown)
    reinterpret_cast<decltype(&on_exit)>(dlsym(RTLD_DEFAULT, "on_exit"))(shutDown, nullptr);
  else
    on_exit(shutDown, nullptr);
  pthread_atfork(nullptr, nullptr, [] { Forked = true; });
  watchHostFaults(reportHostFault);
}

} // namespace ferry::sim::cuda
