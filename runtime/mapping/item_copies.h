// Copies of a mapped item. They leave attached pointers as they are, on both sides.
#pragma once

#include "runtime/mapping/item_set.h"

namespace ferry {

/// The first copy into a mapping that this construct has created.
Error fill(ItemSet &Set, const MapItem &Item);
Error copyIn(ItemSet &Set, const MapItem &Item);
Error copyOut(ItemSet &Set, const MapItem &Item);
/// Instead of copyOut(): takes the item's bytes from \p Fetched, which is in host memory.
void copyOutOf(const std::byte *Fetched, ItemSet &Set, const MapItem &Item);

} // namespace ferry
