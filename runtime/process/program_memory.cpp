#include "runtime/process/program_memory.h"

#include "runtime/process/runtime.h"
#include "runtime/process/stray_pointers.h"
#include "runtime/tooling/caller.h"
#include "support/errors.h"

#include <cstdlib>

namespace ferry {
namespace {

using plugin::MemoryKind;

/// Says whether \p Target, or the host if that is null, had such an allocation.
bool tryFree(Call Made, DataEnvironment *Target, MemoryKind Kind, void *Address) {
  const std::optional<Allocation> Ended =
      Target ? Target->Allocated.take(Address, Kind, Made.From)
             : hostAllocations().take(Address, MemoryKind::Device, Made.From);
  if (Ended && !Target)
    std::free(Address);
  else if (Error Failure = Ended ? Target->free(*Ended) : Error();
           Failure && !Failure.is(ErrorKind::ShutDown))
    fatal(
        std::move(Failure).context(format("{} on {}", Made.Routine, Target->Hardware.describe())));
  return Ended.has_value();
}

[[noreturn]] void refuseFree(Call Made, void *Address, int Number) {
  fatal(failure("{}: {} on device {} cannot free {}: {}", describeCall(Made.From), Made.Routine,
                Number, Address, explainBadFree(Address, Number)));
}

} // namespace

Expected<void *> allocateFor(Call Made, MemoryKind Asked, MemoryKind Kind, size_t Bytes,
                             int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  FERRY_TRY(Target.takeError());
  if (!Bytes)
    return nullptr;
  if (!*Target) {
    void *Address = std::malloc(Bytes);
    if (Address)
      hostAllocations().add({Address, Bytes, MemoryKind::Device, MemoryKind::Device, Made.From});
    return Address;
  }
  Expected<void *> Address = (*Target)->allocate(Asked, Kind, Bytes, Made.From);
  // Programs probe for how much fits, and null says all there is to say.
  if (Address.error().is(ErrorKind::OutOfMemory))
    return nullptr;
  return Address;
}

Error freeOn(Call Made, void *Address, int Number) {
  if (!Address)
    return {};
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  FERRY_TRY(Target.takeError());
  if (!tryFree(Made, *Target, MemoryKind::Device, Address))
    refuseFree(Made, Address, *Target ? Number : Runtime::get().deviceCount());
  return {};
}

void freeWherever(Call Made, MemoryKind Kind, void *Address, int Named) {
  Runtime &Process = Runtime::get();
  for (int Number = 0, Count = Process.deviceCount(); Number <= Count; ++Number)
    if (!Address ||
        tryFree(Made, Number < Count ? &Process.device(Number) : nullptr, Kind, Address))
      return;
  refuseFree(Made, Address, Named);
}

} // namespace ferry
