// Copies of an item, which leave attached pointers as they are on both sides.
#include "runtime/mapping/construct.h"
#include "support/errors.h"

#include <cstring>

namespace ferry {
namespace {

constexpr size_t PointerBytes = sizeof(void *);

/// The first attached pointer that ends after \p From, or else \p Otherwise.
uintptr_t nextAttached(Mapping &Map, uintptr_t From, uintptr_t Otherwise) {
  // Until then only its creator, who attaches after copying, can use it.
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

Error Construct::copyIn(const MapItem &Item) {
  Mapping &Map = *Touched[Item.Use].Map;
  if (!Item.Bytes || Map.isShared())
    return {};
  const Stream::Timing Timed =
      announce(DataEvent::ToDevice, Map, Item.Begin, Item.Bytes, Item.Name);
  if (Error Failure = forEachStretch(Map, Item, [&](std::byte *Host, void *Device, size_t Bytes) {
        return write(Device, Host, Bytes);
      }))
    return std::move(Failure).context("copying in " + describe(Item));
  return {};
}

Error Construct::copyOut(const MapItem &Item) {
  Mapping &Map = *Touched[Item.Use].Map;
  if (!Item.Bytes || Map.isShared())
    return {};
  const Stream::Timing Timed = announce(DataEvent::ToHost, Map, Item.Begin, Item.Bytes, Item.Name);
  if (Error Failure = forEachStretch(Map, Item, [&](std::byte *Host, void *Device, size_t Bytes) {
        return On->copyToHost(Host, Device, Bytes);
      }))
    return std::move(Failure).context("copying back " + describe(Item));
  return {};
}

void Construct::unpackFetched(const MapItem &Item) {
  Mapping &Map = *Touched[Item.Use].Map;
  (void)announce(DataEvent::ToHost, Map, Item.Begin, Item.Bytes, Item.Name);
  auto *First = reinterpret_cast<std::byte *>(Item.Begin);
  const std::byte *Copy =
      Item.Temporary.Bytes ? Item.Temporary.Address : Small.fetched(Item.Temporary.Address);
  (void)forEachStretch(Map, Item, [&](std::byte *Host, void *, size_t Bytes) {
    std::memcpy(Host, Copy + (Host - First), Bytes);
    return Error();
  });
}

} // namespace ferry
