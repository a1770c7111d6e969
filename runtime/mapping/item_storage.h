// Device storage for a construct's new mappings and private items.
#pragma once

#include "runtime/mapping/item_set.h"

namespace ferry {

/// How a construct's new small items get to the device.
enum class Layout {
  /// A block and a copy each.
  Apart,
  /// A block each, and one copy for those that lie side by side.
  Neighbouring,
  /// One block and one copy for all. It suits items that end together, as a region's do.
  Packed,
};

/// Threads: its construct's.
class StorageProvider {
public:
  explicit StorageProvider(ItemSet &Set) : Set(Set) {}

  void useLayout(Layout Wanted) { Chosen = Wanted; }

  /// Gives the address of the item's first byte, aligned as it is on the host. If that is in the
  /// pack, \p Storage gets an address and no Bytes.
  Expected<uintptr_t> allocate(const MapItem &Item, Block &Storage);
  /// \p Fresh is the new mapping of \p Item.
  Error provide(Mapping &Fresh, const MapItem &Item);
  /// The mapping is in the table, so its storage is this construct's to fill.
  void noteListed(const Mapping &Fresh) {
    if (Chosen == Layout::Neighbouring && Fresh.Storage.Bytes &&
        Fresh.Storage.Bytes <= Packer::LargestItem)
      Set.Neighbours.add(Fresh.Storage);
  }

private:
  /// Opens a pack if other small items need storage too.
  Error planPack(const MapItem &First);
  /// On a device that shares the host's memory: whether the item gets a copy all the same.
  bool staysClose(const MapItem &Item);

  ItemSet &Set;
  /// Packed becomes Apart when the pack has been planned.
  Layout Chosen = Layout::Apart;
};

} // namespace ferry
