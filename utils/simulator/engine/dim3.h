#pragma once

#include <array>
#include <cstdint>

namespace ferry::sim {

/// The extent of a grid or block, or a position in one.
using Dim3 = std::array<uint32_t, 3>;

inline uint64_t volume(const Dim3 &Extent) { return uint64_t{Extent[0]} * Extent[1] * Extent[2]; }

/// The position of item \p Index of \p Extent, where x varies fastest.
inline Dim3 positionIn(const Dim3 &Extent, uint64_t Index) {
  if (Index < Extent[0])
    return {static_cast<uint32_t>(Index), 0, 0};
  uint64_t Row = Index / Extent[0];
  return {static_cast<uint32_t>(Index % Extent[0]), static_cast<uint32_t>(Row % Extent[1]),
          static_cast<uint32_t>(Row / Extent[1])};
}

} // namespace ferry::sim
