// Finding, creating and pinning the mappings of a construct's items.
#pragma once

#include "runtime/mapping/item_storage.h"

namespace ferry {

/// What a construct does to the reference count of a mapping that it finds.
enum class Intent {
  /// Raise it, and create the mapping if it is absent and the item is not empty.
  Enter,
  /// Note that it is to be lowered.
  Exit,
  /// Nothing.
  Look,
  /// As Enter, but absent items are used where they lie, and get no mapping.
  EnterIfPresent,
};

/// Threads: its construct's.
class Resolver {
public:
  Resolver(ItemSet &Set, StorageProvider &Storage) : Set(Set), Storage(Storage) {}

  /// Sets the Use of each mapped item, or leaves it NoUse if the item is absent.
  Error resolveAll(Intent Why);
  /// Pins the mapping at a range, and leaves its counts alone. NoUse if there is none.
  Expected<uint32_t> find(uintptr_t Begin, size_t Bytes, const MapItem &For) {
    return pin(Begin, Bytes, For, Intent::Look);
  }
  /// Waits until other constructs have taken the pinned mappings to \p Reached, and orders the
  /// stream after their copies.
  Error orderAfterOthers(Mapping::Phase Reached);

private:
  Error resolve(MapItem &Item, Intent Why);
  Expected<uint32_t> pin(uintptr_t Begin, size_t Bytes, const MapItem &Item, Intent Why);
  /// The caller holds the mapping's lock.
  uint32_t addUse(Mapping &Map, const MapItem &Item, Intent Why);
  /// Returns when \p Map has been loaded, or else has left the table.
  Error loadOrWaitOut(Mapping &Map);
  /// NoUse if another thread has created it first.
  Expected<uint32_t> create(const MapItem &Item);

  ItemSet &Set;
  StorageProvider &Storage;
};

} // namespace ferry
