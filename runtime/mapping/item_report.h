// What a construct tells observers of its items, and how its errors name one.
#pragma once

#include "runtime/mapping/item_set.h"

namespace ferry {

void reportItems(ItemSet &Set);
std::string describe(const MapItem &Item);

} // namespace ferry
