// What the parts of one construct work on.
#pragma once

#include "runtime/launch/pattern.h"
#include "runtime/mapping/cargo.h"
#include "runtime/mapping/neighbour_writes.h"
#include "runtime/mapping/present_table.h"
#include "runtime/mapping/uses.h"
#include "support/errors.h"

namespace ferry {

struct StridedItem {
  Pattern Pieces;
  /// Null if each piece takes a copy of its own.
  KernelRef Mover;
};

/// A construct's items, the mappings that they touch, and the stream that their work goes to.
/// Threads: the holder of that stream.
struct ItemSet {
  PresentTable *Table = nullptr;
  Stream *On = nullptr;
  std::vector<MapItem> Items;
  std::vector<StridedItem> Strided;
  /// The type bits of all items together, so that a rare step is skipped with one test.
  uint64_t AllTypes = 0;
  Uses Touched;
  Packer Small;
  Cargo Carried;
  NeighbourWrites Neighbours;
  /// The device can work on the host's own storage.
  bool SharesMemory = false;

  /// \p Item has a Use.
  Mapping &mappingOf(const MapItem &Item) { return *Touched[Item.Use].Map; }

  /// The device address that the code indexes from, or the host's if the item is not mapped.
  uintptr_t translatedBase(const MapItem &Item) {
    uintptr_t Host = Item.objectBase();
    return Item.Use == NoUse ? Host : mappingOf(Item).translate(Host);
  }

  /// Keeps a copy to the device for flushWrites(), if it can travel with others.
  bool absorb(void *To, const void *From, size_t Bytes) {
    return Small.absorb(To, From, Bytes) || Neighbours.absorb(To, From, Bytes) ||
           Carried.absorb(To, From, Bytes);
  }
  Error write(void *To, const void *From, size_t Bytes) {
    return absorb(To, From, Bytes) ? Error() : On->copyToDevice(To, From, Bytes);
  }
  /// Call it before another construct can use the new storage.
  Error flushWrites() {
    FERRY_TRY(Small.flush(*On));
    return Neighbours.flush(*On);
  }

  void unpin(Mapping &Pinned) const {
    if (MappedStorage Unused = PresentTable::unpin(Pinned); Unused.Storage.Address)
      dispose(*On, Unused);
  }

  Stream::Announcement announce(DataEvent::Kind What, const Mapping &Map, uintptr_t Host,
                                size_t Bytes, VariableName Name) const {
    if (!Observers) [[likely]]
      return Stream::Announcement();
    return On->announce({What, reinterpret_cast<void *>(Host),
                         reinterpret_cast<void *>(Map.translate(Host)), Bytes, Name});
  }
};

} // namespace ferry
