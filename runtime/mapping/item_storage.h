// Device storage for a construct's new mappings and private items.
#pragma once

#include "runtime/mapping/item_set.h"

namespace ferry {

/// Threads: its construct's.
class StorageProvider {
public:
  explicit StorageProvider(ItemSet &Set) : Set(Set) {}

  /// Lets the construct's small items share one block of up to \p Bytes.
  void allowPack(size_t Bytes) { PackLimit = Bytes; }

  /// Gives the address of the item's first byte, aligned as it is on the host. If that is in the
  /// pack, \p Storage gets an address and no Bytes.
  Expected<uintptr_t> allocate(const MapItem &Item, Block &Storage);
  /// \p Fresh is the new mapping of \p Item.
  Error provide(Mapping &Fresh, const MapItem &Item);

private:
  /// Opens a pack if other small items need storage too.
  Error planPack(const MapItem &First);
  /// On a device that shares the host's memory: whether the item gets a copy all the same.
  bool staysClose(const MapItem &Item);

  ItemSet &Set;
  /// Size limit for packing. Zero after planPack() has run.
  size_t PackLimit = 0;
};

} // namespace ferry
