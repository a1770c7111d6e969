// Finds out which lanes of a warp would have run each instruction together.
//
// The engine runs lanes one at a time and lets them drift apart. So each lane queues the points
// that it passes, and the warp replays the queues with one program counter: lanes that have parted
// at a branch or in a loop meet again as early as they can. The schedule has no part in that.
#pragma once

#include "support/fifo.h"
#include "utils/simulator/engine/counts.h"

namespace ferry::sim {

/// Guarded by the scheduler's lock.
class WarpReplay {
public:
  struct Event {
    /// Null once the lane has exited.
    const CountPoint *Point = nullptr;
    /// The global memory that it accesses there, if any.
    uint64_t Address = 0, Bytes = 0;
  };

  WarpReplay(uint64_t Lanes, LaunchCounts &Totals);

  /// Replays as far as the lanes' queues allow. All is counted once every lane has exited.
  void note(uint32_t Lane, const Event &Passed);

private:
  struct Group {
    const CountPoint *Point;
    uint64_t Lanes;
  };
  /// One call of a function, by some of the lanes.
  struct Frame {
    /// The group that goes on first is last.
    std::vector<Group> Waiting;
    uint64_t Returned = 0;
  };

  void groupMovedLanes();
  /// Gives the lanes that move on.
  uint64_t issueFirstGroup();
  void countSectors(uint64_t Lanes, PointCounts &Sum);

  LaunchCounts &Totals;
  std::vector<Fifo<Event>> Queues;
  std::vector<Frame> Frames{1};
  /// The lanes that are in no group, and those of them whose next point is not known yet.
  uint64_t Moved, Awaited;
};

} // namespace ferry::sim
