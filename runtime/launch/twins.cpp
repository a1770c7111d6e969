#include "runtime/launch/twins.h"

#include "runtime/launch/stream.h"
#include "support/errors.h"

namespace ferry {
namespace {

/// Null if the image lacks it. A link drops the tables if no kernel makes a virtual call.
Expected<void *> addressIn(plugin::Module &Loaded, const Symbol &Wanted) {
  Expected<std::optional<plugin::Global>> Search = Loaded.findGlobal(Wanted.Name);
  if (!Search)
    return Search.takeError();
  return Search->value_or(plugin::Global{}).Address;
}

Error collect(Stream &On, plugin::Module &Loaded, SharedSymbols Shared,
              std::vector<abi::Twin> &Twins) {
  // The copies write into the list, so it must not move.
  Twins.reserve(Shared.VirtualTables.size() + Shared.Variables.size());
  for (const std::span<const Symbol> Kind : {Shared.VirtualTables, Shared.Variables})
    for (const Symbol &Each : Kind) {
      if (Kind.data() == Shared.Variables.data() && !Each.IsIndirectFunction)
        continue;
      Expected<void *> Address = addressIn(Loaded, Each);
      if (!Address)
        return Address.takeError();
      if (!*Address)
        continue;
      Twins.push_back({reinterpret_cast<uintptr_t>(Each.Host),
                       Each.IsIndirectFunction ? 1 : Each.Bytes,
                       reinterpret_cast<uintptr_t>(*Address)});
      if (Each.IsIndirectFunction)
        FERRY_TRY(On.copyToHost(&Twins.back().Device, *Address, sizeof(void *)));
    }
  return {};
}

} // namespace

TwinList::~TwinList() {
  if (Storage)
    warnOnFailure(Target.free(plugin::MemoryKind::Device, Storage));
}

Expected<abi::TwinTable> TwinList::build(Stream &On, plugin::Module &Loaded, SharedSymbols Shared) {
  std::vector<abi::Twin> Twins;
  Error Collected = collect(On, Loaded, Shared, Twins);
  if (Error Failure = On.finish()) {
    On.dropUnpacks();
    return Failure;
  }
  FERRY_TRY(std::move(Collected));
  if (Twins.empty())
    return abi::TwinTable{};

  std::ranges::sort(Twins, {}, &abi::Twin::Host);
  const size_t Bytes = std::span(Twins).size_bytes();
  Expected<void *> Memory =
      On.reclaiming([&] { return Target.allocate(plugin::MemoryKind::Device, Bytes); });
  if (!Memory)
    return Memory.takeError();
  Storage = *Memory;
  FERRY_TRY(On.upload(Storage, Twins.data(), Bytes));
  return abi::TwinTable{static_cast<const abi::Twin *>(Storage), Twins.size()};
}

} // namespace ferry
