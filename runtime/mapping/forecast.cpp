#include "runtime/mapping/forecast.h"

#include "runtime/mapping/shared_memory.h"

namespace ferry {
namespace {

using namespace map_type;

/// What a thread copies in about a tenth of a millisecond.
constexpr size_t MostBytesInPassing = 1 << 20;

/// Whether the construct only changes the counts of the item's mapping.
bool staysInPlace(const ItemSet &Set, const MapItem &Item, Episode::Kind Which) {
  if (Item.has(Private))
    return false;
  bool Stays = Set.SharesMemory && !Item.has(Close);
  Set.Table->visit(Item.Begin, Item.Bytes, [&](Mapping &Map) {
    std::scoped_lock Guard(Map.Lock);
    Stays = Map.phase() == Mapping::Phase::Ready &&
            (Map.isShared() || (Map.outlastsRegions() && !Item.has(Always) &&
                                (Which == Episode::Region || Which == Episode::EnterData)));
  });
  return Stays;
}

} // namespace

bool mayBeWritten(const void *Host, HostWriters Before, const Device &Target) {
  return Before == HostWriters::Any ||
         (Before == HostWriters::Kernels &&
          (sharesHostMemory(Target) || Target.native().isDriverMemory(Host)));
}

bool issueMayBlock(const ItemSet &Set, Episode::Kind Which, HostWriters Before) {
  const auto IsPending = [&](uintptr_t Host) {
    return mayBeWritten(reinterpret_cast<void *>(Host), Before, Set.On->device());
  };
  size_t Moved = 0;
  for (const MapItem &Item : Set.Items) {
    if (Item.has(Literal))
      continue;
    if (Item.has(PointerAndObject | Attach) && Set.SharesMemory && IsPending(Item.Base))
      return true;
    if (Item.has(Attach) || Item.LookUpOnly || !Item.Bytes || staysInPlace(Set, Item, Which))
      continue;
    Moved += Item.Bytes;
    // A private item's source is the task's own copy.
    if (Item.Bytes > Stream::LargestStagedCopy || Moved > MostBytesInPassing ||
        (Item.has(To) && !Item.has(Private) && IsPending(Item.Begin)))
      return true;
  }
  return false;
}

bool endsOnDevice(ItemSet &Set, Episode::Kind Which) {
  if (Which == Episode::EnterData)
    return true;
  if (Which != Episode::Region)
    return Which != Episode::ExitData && !(Set.AllTypes & From);
  if ((Set.AllTypes & Always) && std::ranges::any_of(Set.Items, [](const MapItem &Item) {
        return Item.has(Always) && Item.has(From);
      }))
    return false;
  return std::ranges::all_of(Set.Touched, &Use::Outlasts);
}

} // namespace ferry
