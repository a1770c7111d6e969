// Points the pointers in device copies at device storage.
#pragma once

#include "runtime/mapping/resolver.h"

namespace ferry {

/// Call findPointers() when the items are resolved, and attachAll() when the mappings that hold the
/// pointers have been filled.
/// Threads: its construct's. It keeps its memory from one construct to the next.
class Attacher {
public:
  explicit Attacher(ItemSet &Set) : Set(Set) {}

  /// Pins the mappings that hold the items' pointers, and those that they point into.
  Error findPointers(Resolver &Finder);
  Error attachAll();
  void close() { clearScratch(Pointers); }

  /// Stores the item's translated pointer at \p Device, with the rest of a Fortran descriptor.
  Error writePointer(uintptr_t Device, const MapItem &Item);
  /// Translates the addresses that private lambdas hold. Call it when those have been copied.
  Error patchCaptures();

private:
  struct Pointer {
    const MapItem *Item;
    /// The Use of the mapping that holds the pointer.
    uint32_t Holder;
  };

  Error findPointer(MapItem &Item, Resolver &Finder);
  Error attach(const Pointer &Found);

  ItemSet &Set;
  std::vector<Pointer> Pointers;
};

} // namespace ferry
