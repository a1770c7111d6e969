#include "runtime/mapping/item_copies.h"

#include "runtime/mapping/item_report.h"
#include "support/errors.h"

#include <cstring>

namespace ferry {
namespace {

constexpr size_t PointerBytes = sizeof(void *);

/// The first attached pointer that ends after \p From, or else \p Otherwise.
uintptr_t nextAttached(Mapping &Map, uintptr_t From, uintptr_t Otherwise) {
  // Only its creator uses a mapping that is being filled, and attaches after copying.
  if (Map.phase() == Mapping::Phase::Filling)
    return Otherwise;
  std::scoped_lock Guard(Map.Lock);
  if (!Map.More) [[likely]]
    return Otherwise;
  auto Next = Map.More->Attached.upper_bound(From - PointerBytes);
  return Next == Map.More->Attached.end() ? Otherwise : Next->first;
}

/// Calls \p Copy(host, device, bytes) for each stretch of the item between attached pointers.
template <typename Function>
Error forEachStretch(Mapping &Map, const MapItem &Item, Function &&Copy) {
  for (uintptr_t At = Item.Begin, End = At + Item.Bytes; At < End;) {
    uintptr_t Stop = std::min(nextAttached(Map, At, End), End);
    if (Stop > At)
      FERRY_TRY(Copy(reinterpret_cast<std::byte *>(At), reinterpret_cast<void *>(Map.translate(At)),
                     Stop - At));
    At = Stop + PointerBytes;
  }
  return {};
}

} // namespace

Error copyIn(ItemSet &Set, const MapItem &Item) {
  Mapping &Map = Set.mappingOf(Item);
  if (!Item.Bytes || Map.isShared())
    return {};
  const Stream::Timing Timed =
      Set.announce(DataEvent::ToDevice, Map, Item.Begin, Item.Bytes, Item.Name);
  if (Error Failure = forEachStretch(Map, Item, [&](std::byte *Host, void *Device, size_t Bytes) {
        return Set.write(Device, Host, Bytes);
      }))
    return std::move(Failure).context("copying in " + describe(Item));
  return {};
}

Error copyOut(ItemSet &Set, const MapItem &Item) {
  Mapping &Map = Set.mappingOf(Item);
  if (!Item.Bytes || Map.isShared())
    return {};
  const Stream::Timing Timed =
      Set.announce(DataEvent::ToHost, Map, Item.Begin, Item.Bytes, Item.Name);
  if (Error Failure = forEachStretch(Map, Item, [&](std::byte *Host, void *Device, size_t Bytes) {
        return Set.On->copyToHost(Host, Device, Bytes);
      }))
    return std::move(Failure).context("copying back " + describe(Item));
  return {};
}

void copyOutOf(const std::byte *Fetched, ItemSet &Set, const MapItem &Item) {
  Mapping &Map = Set.mappingOf(Item);
  (void)Set.announce(DataEvent::ToHost, Map, Item.Begin, Item.Bytes, Item.Name);
  auto *First = reinterpret_cast<std::byte *>(Item.Begin);
  (void)forEachStretch(Map, Item, [&](std::byte *Host, void *, size_t Bytes) {
    std::memcpy(Host, Fetched + (Host - First), Bytes);
    return Error();
  });
}

} // namespace ferry
