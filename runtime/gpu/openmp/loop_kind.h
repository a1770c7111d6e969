#pragma once

#include "runtime/gpu/openmp/team.h"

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

/// Returns the team's flag. The link drops its calls from kernels without a doacross loop.
extern "C" bool __ferry_in_doacross();

/// Iterations of a doacross loop wait for one another, which lanes in lock-step cannot. There, each
/// warp's first lane stands for it.
inline bool loopIsByWarps() {
  return !gpu::lanesAreIndependent() && team().InDoacross && __ferry_in_doacross();
}

/// The caller's place in such a loop. An Id of Size gets no iteration.
inline Place warpsPlace(Place Self) {
  const uint32_t Warps = (Self.Size - 1) / gpu::warpSize() + 1;
  return {Self.Id % gpu::warpSize() == 0 ? Self.Id / gpu::warpSize() : Warps, Warps};
}

} // namespace ferry::device
