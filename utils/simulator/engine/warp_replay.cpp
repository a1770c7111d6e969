#include "utils/simulator/engine/warp_replay.h"

#include "utils/simulator/engine/block.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace ferry::sim {

WarpReplay::WarpReplay(uint64_t Lanes, LaunchCounts &Totals)
    : Totals(Totals), Queues(std::bit_width(Lanes)), Moved(Lanes), Awaited(Lanes) {}

void WarpReplay::note(uint32_t Lane, const Event &Passed) {
  Queues[Lane].push(Passed);
  Awaited &= ~(LaneMask{1} << Lane);
  while (!Awaited && !Frames.empty()) {
    groupMovedLanes();
    Moved = issueFirstGroup();
    forEachBit(Moved, [&](uint32_t Each) { Awaited |= LaneMask{Queues[Each].empty()} << Each; });
  }
}

void WarpReplay::groupMovedLanes() {
  std::vector<Group> &Waiting = Frames.back().Waiting;
  forEachBit(Moved, [&](uint32_t Lane) {
    const CountPoint *Next = Queues[Lane].front().Point;
    if (!Next)
      return;
    auto Place = Waiting.end();
    while (Place != Waiting.begin() && Place[-1].Point->Order < Next->Order)
      --Place;
    if (Place != Waiting.begin() && Place[-1].Point == Next)
      Place[-1].Lanes |= LaneMask{1} << Lane;
    else
      Waiting.insert(Place, {Next, LaneMask{1} << Lane});
  });
}

uint64_t WarpReplay::issueFirstGroup() {
  Frame &Innermost = Frames.back();
  if (Innermost.Waiting.empty()) {
    const LaneMask Returned = Innermost.Returned;
    Frames.pop_back();
    return Returned;
  }
  const auto [Point, Lanes] = Innermost.Waiting.back();
  Innermost.Waiting.pop_back();
  PointCounts &Sum = Totals[Point];
  ++Sum.Issues;
  Sum.Lanes += std::popcount(Lanes);
  if (Point->What == CountPoint::Kind::Read || Point->What == CountPoint::Kind::Write)
    countSectors(Lanes, Sum);
  forEachBit(Lanes, [&](uint32_t Lane) { Queues[Lane].pop(); });

  if (Point->What == CountPoint::Kind::Return) {
    Innermost.Returned |= Lanes;
    return 0;
  }
  if (Point->What == CountPoint::Kind::Call)
    Frames.emplace_back();
  return Lanes;
}

/// What several lanes access counts once.
void WarpReplay::countSectors(uint64_t Lanes, PointCounts &Sum) {
  llvm::SmallVector<std::pair<uint64_t, uint64_t>, 64> Ranges;
  forEachBit(Lanes, [&](uint32_t Lane) {
    if (const Event &Access = Queues[Lane].front(); Access.Bytes)
      Ranges.emplace_back(Access.Address, Access.Address + Access.Bytes);
  });
  std::ranges::sort(Ranges);
  uint64_t Bytes = 0, Covered = 0;
  for (const auto &[Begin, End] : Ranges) {
    if (End <= Covered)
      continue;
    Bytes += End - std::max(Begin, Covered);
    Sum.Sectors += llvm::divideCeil(End, SectorBytes) -
                   std::max(Begin / SectorBytes, llvm::divideCeil(Covered, SectorBytes));
    Covered = End;
  }
  Sum.Bytes += Bytes;
  Sum.FewestSectors += llvm::divideCeil(Bytes, SectorBytes);
}

} // namespace ferry::sim
