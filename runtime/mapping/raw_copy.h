// Copies and fills by address, outside the present table. Each is complete when it returns.
#pragma once

#include "runtime/launch/device.h"

namespace ferry {

struct Location {
  /// Null for the host.
  Device *On;
  std::byte *Address;
};

/// One side of a copy between subarrays. Offsets and Extents count elements, outermost first.
struct ArrayView {
  Location Start;
  std::vector<size_t> Offsets, Extents;
};

Error copyBytes(Location To, Location From, size_t Bytes);
Error copySubarray(const ArrayView &To, const ArrayView &From, std::span<const size_t> Volume,
                   size_t ElementBytes);
Error fillBytes(Location To, uint8_t Value, size_t Bytes);

} // namespace ferry
