#include "runtime/process/stray_pointers.h"

#include "runtime/process/runtime.h"
#include "runtime/tooling/caller.h"
#include "support/format.h"

namespace ferry {
namespace {

/// The host has the number after the last device's.
Allocations &allocationsOf(int Number) {
  return Number < Runtime::get().deviceCount() ? Runtime::get().device(Number).Allocated
                                               : hostAllocations();
}

} // namespace

Allocations &hostAllocations() {
  static auto *Only = new Allocations;
  return *Only;
}

std::string explainForeign(const void *Address, int Used) {
  for (int Number = 0; Number < Runtime::get().deviceCount(); ++Number)
    if (Number != Used)
      if (const auto Made = allocationsOf(Number).around(Address);
          Made && Made->Kind == plugin::MemoryKind::Device)
        return format("was allocated on device {} at {}", Number, describeCall(Made->MadeAt));
  return "";
}

std::string explainBadFree(const void *Address, int Used) {
  for (int Number = 0; Number <= Runtime::get().deviceCount(); ++Number)
    if (const auto Made = allocationsOf(Number).around(Address))
      return format("{} was allocated on device {} at {}; {}",
                    Made->Address == Address ? "it" : "it is inside what", Number,
                    describeCall(Made->MadeAt),
                    Made->Address != Address ? "free the start of that"
                    : Number != Used         ? "free it on that device"
                                             : "free it with that routine's counterpart");
  for (int Number = 0; Number <= Runtime::get().deviceCount(); ++Number)
    if (const auto Made = allocationsOf(Number).freed(Address))
      return format("it was allocated at {} and freed already at {}; free it once",
                    describeCall(Made->MadeAt), describeCall(Made->FreedAt));
  return "it is not a live allocation: it was freed already, or came from another allocator";
}

} // namespace ferry
