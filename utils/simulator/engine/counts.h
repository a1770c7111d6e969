// What the simulator counts in kernels under FERRY_SIM_COUNT.
#pragma once

#include "utils/simulator/engine/site.h"

#include <unordered_map>
#include <vector>

namespace ferry::sim {

inline constexpr uint64_t SectorBytes = 32;

/// A place in device code that each lane reports when it passes. Its Program owns it.
struct CountPoint {
  enum class Kind : uint8_t { Block, Read, Write, Call, Return };
  struct Line {
    const Site *At;
    uint32_t Instructions;
  };

  Kind What;
  const Site *At;
  /// Of the lanes of a warp that are in one call, those at the lowest number go on first.
  uint32_t Order = 0;
  // A basic block has these.
  uint32_t Barriers = 0, Atomics = 0;
  std::vector<Line> Lines = {};
};

/// What the warps of one launch did at one point.
struct PointCounts {
  uint64_t Issues = 0, Lanes = 0;
  /// Of global memory. FewestSectors would have held the same bytes, had they been neighbours.
  uint64_t Sectors = 0, FewestSectors = 0, Bytes = 0;
};

using LaunchCounts = std::unordered_map<const CountPoint *, PointCounts>;

/// The sum over some points.
struct Counts {
  /// Each instruction that a warp issues has a slot for each lane, whether that is active or not.
  uint64_t Instructions = 0, ActiveLanes = 0, LaneSlots = 0;
  /// A barrier counts once for a warp, and an atomic once for each lane.
  uint64_t Barriers = 0, Atomics = 0;
  uint64_t Sectors = 0, FewestSectors = 0, Bytes = 0;

  void addInstructions(uint32_t Count, const PointCounts &Passed, uint32_t WarpSize) {
    Instructions += Count * Passed.Issues;
    ActiveLanes += Count * Passed.Lanes;
    LaneSlots += Count * Passed.Issues * WarpSize;
  }
  void addAccesses(const PointCounts &Passed) {
    Sectors += Passed.Sectors;
    FewestSectors += Passed.FewestSectors;
    Bytes += Passed.Bytes;
  }
  void add(const CountPoint &Point, const PointCounts &Passed, uint32_t WarpSize) {
    for (const CountPoint::Line &Line : Point.Lines)
      addInstructions(Line.Instructions, Passed, WarpSize);
    Barriers += Point.Barriers * Passed.Issues;
    Atomics += Point.Atomics * Passed.Lanes;
    addAccesses(Passed);
  }
};

} // namespace ferry::sim
