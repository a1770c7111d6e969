#include "runtime/mapping/item_copies.h"

#include "runtime/launch/strided_copy.h"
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

Error copyPieces(ItemSet &Set, const MapItem &Item, DataEvent::Kind Way) {
  const auto &[Pieces, Mover] = Set.Strided[Item.Strides - 1];
  Mapping &Map = Set.mappingOf(Item);
  const bool IsIn = Way == DataEvent::ToDevice;
  if (const uintptr_t End = Item.Begin + Item.Bytes;
      Mover && nextAttached(Map, Item.Begin, End) >= End) {
    const Stream::Announcement Told =
        Set.announce(Way, Map, Item.Begin, Pieces.pieces() * Pieces.PieceBytes, Item.Name);
    auto *Host = reinterpret_cast<std::byte *>(Item.Begin);
    const uintptr_t Device = Map.translate(Item.Begin);
    Error Failure = IsIn ? scatterToDevice(*Set.On, *Mover, Pieces, Device, Host)
                         : gatherToHost(*Set.On, *Mover, Pieces, Host, Device);
    return Failure ? std::move(Failure).context("copying " + describe(Item)) : Error();
  }
  MapItem Piece = Item;
  Piece.Strides = 0;
  Piece.Bytes = Pieces.PieceBytes;
  for (size_t Index = 0, Count = Pieces.pieces(); Index < Count; ++Index) {
    Piece.Begin = Item.Begin + Pieces.offsetOf(Index);
    FERRY_TRY(IsIn ? copyIn(Set, Piece) : copyOut(Set, Piece));
  }
  return {};
}

} // namespace

Error fill(ItemSet &Set, const MapItem &Item) {
  if (!Item.Strides) [[likely]]
    return copyIn(Set, Item);
  // The gaps of new storage may hold anything, so one copy takes them along. A kernel could not be
  // used: it would run before the writes that ItemSet holds back.
  MapItem Whole = Item;
  Whole.Strides = 0;
  return copyIn(Set, Whole);
}

Error copyIn(ItemSet &Set, const MapItem &Item) {
  Mapping &Map = Set.mappingOf(Item);
  if (!Item.Bytes || Map.isShared())
    return {};
  if (Item.Strides) [[unlikely]]
    return copyPieces(Set, Item, DataEvent::ToDevice);
  const Stream::Announcement Told =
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
  if (Item.Strides) [[unlikely]]
    return copyPieces(Set, Item, DataEvent::ToHost);
  const Stream::Announcement Told =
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
