// Copies a region's small results back before it is known that they are wanted.
#pragma once

#include "runtime/mapping/item_set.h"

namespace ferry {

/// Whether a region is a mapping's last user is known only when its kernel has finished. Waiting
/// for that and then for a copy would double the latency. So small items that will probably come
/// back are fetched behind the kernel, and the copy is used if the guess holds.
/// Threads: its construct's. It keeps its memory from one construct to the next.
class Prefetcher {
public:
  explicit Prefetcher(ItemSet &Set) : Set(Set) {}

  /// Call it after the launch.
  Error fetch();
  /// The item's bytes in host memory, or null if they were not fetched or may be stale. Call it
  /// after the counts have been lowered.
  const std::byte *copyOf(const MapItem &Item) const;

  /// The construct's work is done.
  void close() {
    for (const Fetched &Each : Copies)
      if (Each.Pinned.Address)
        Set.On->freePinned(Each.Pinned);
    clearScratch(Copies);
  }

private:
  struct Fetched {
    const MapItem *Item;
    /// The mapping's Visits, if this construct was its only user.
    std::optional<uint32_t> VisitsWhenAlone;
    const std::byte *Device;
    /// Empty if the item came back with the pack.
    Block Pinned = {};
  };

  ItemSet &Set;
  /// In the items' order.
  std::vector<Fetched> Copies;
};

} // namespace ferry
