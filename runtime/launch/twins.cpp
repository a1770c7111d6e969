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
      if (Each.IsIndirectFunction || Each.IsBehindPointer)
        FERRY_TRY(On.copyToHost(&Twins.back().Device, *Address, sizeof(void *)));
    }
  return {};
}

} // namespace

Expected<std::vector<abi::Twin>> findTwins(Stream &On, plugin::Module &Loaded,
                                           SharedSymbols Shared) {
  std::vector<abi::Twin> Twins;
  Error Collected = collect(On, Loaded, Shared, Twins);
  if (Error Failure = On.finish()) {
    On.dropUnpacks();
    return Failure;
  }
  FERRY_TRY(std::move(Collected));
  std::ranges::sort(Twins, {}, &abi::Twin::Host);
  return Twins;
}

std::vector<AddressPair> asAddressPairs(std::span<const abi::Twin> Twins) {
  std::vector<AddressPair> Pairs;
  for (const abi::Twin &Each : Twins)
    for (uint64_t Offset = 0; Offset < Each.Bytes; Offset += sizeof(void *))
      if (Pairs.empty() || Pairs.back().Host < Each.Host + Offset)
        Pairs.push_back({Each.Host + Offset, Each.Device + Offset});
  return Pairs;
}

} // namespace ferry
