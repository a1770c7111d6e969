#pragma once

#include "runtime/device/team.h"

namespace ferry::device {

/// The schedules that clang passes.
enum Schedule : int32_t {
  StaticChunked = 33,
  Static = 34,
  Dynamic = 35,
  Guided = 36,
  Runtime = 37,
  Auto = 38,
  StaticChunkedSimd = 45,
  GuidedSimd = 46,
  RuntimeSimd = 47,
  /// Added to one of the first six.
  OrderedOffset = 32,
  DistributeChunked = 91,
  Distribute = 92,
  /// `monotonic` and `nonmonotonic`. All of Ferry's schedules satisfy both.
  Modifiers = 3 << 29,
};

/// Who shares a worksharing loop's iterations. An Id of Size or more gets none.
///
/// Iterations of a doacross loop wait for one another, which lanes in lock-step cannot. There, each
/// warp's first lane stands for it.
inline Place loopPlace(Place Self) {
  if (gpu::lanesAreIndependent() || !team().InDoacross || Self.Size == 1)
    return Self;
  const uint32_t Warps = (Self.Size - 1) / gpu::warpSize() + 1;
  return {laneId() == 0 ? Self.Id / gpu::warpSize() : Warps, Warps};
}

} // namespace ferry::device
