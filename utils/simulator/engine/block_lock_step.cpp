// Warps that have one program counter, which AMD calls waves. See step_plan.h.
#include "utils/simulator/engine/block.h"

#include "utils/simulator/engine/services.h"

namespace ferry::sim {

uint64_t Block::step(GpuThread &T, const Site &At, WarpOperation Operation, uint64_t Operand,
                     uint32_t Selector) {
  T.Operation = Operation;
  T.Operand = Operand;
  T.Selector = Selector;
  const LaneMask Arrived = wait(T, At, GpuThread::State::Masked);
  Warp &W = Warps[warpOf(T)];
  W.Polled |= T.Polled;

  const GpuThread *Lanes = &T - laneOf(T);
  auto Order = std::strong_ordering::greater;
  auto Place = W.Stopped.end();
  for (; Place != W.Stopped.begin(); --Place) {
    Order = T.compareProgress(Lanes[std::countr_zero(Place[-1])]);
    if (Order != std::strong_ordering::greater)
      break;
  }
  if (Order == std::strong_ordering::equal)
    Place[-1] |= Arrived;
  else
    W.Stopped.insert(Place, Arrived);

  advanceWave(warpOf(T));
  if (T.Now != GpuThread::State::Ready)
    parkOrYield(T, At);
  return T.Result;
}

void Block::advanceWave(uint32_t WarpIndex) {
  Warp &W = Warps[WarpIndex];
  if (W.Ready || W.AtBarrier || W.Stopped.empty())
    return;
  LaneMask Active = W.Stopped.back();
  W.Stopped.pop_back();
  std::span<GpuThread> Lanes = lanesOf(WarpIndex);
  // Lanes that only follow one that polls are not computing either.
  if (std::exchange(W.Polled, false))
    forEachBit(W.Live, [&](uint32_t Lane) { Lanes[Lane].WorkSincePoll = 0; });
  GpuThread &First = Lanes[std::countr_zero(Active)];
  if (First.WantsBarrier) {
    if (W.AtLastBarrier && !(W.AtLastBarrier & Active)) {
      Running = &First;
      raiseFault(FaultKind::IllegalInstruction, *First.At,
                 "other lanes of this wave have passed a barrier without these, and a wave arrives "
                 "as a whole each time; bring all its lanes to one barrier");
    }
    forEachBit(Active, [&](uint32_t Lane) {
      Lanes[Lane].Now = GpuThread::State::AtBarrier;
      Lanes[Lane].WantsBarrier = false;
    });
    W.AtLastBarrier = W.AtBarrier = Active;
    ++WavesAtBarrier;
    releaseWavesIfComplete();
    return;
  }
  if (First.Operation)
    operate(WarpIndex, Active, First.Operation);
  else
    wake(WarpIndex, Active);
}

void Block::waveBarrier(GpuThread &T, const Site &At) {
  if (Check)
    Check->noteStop(T);
  T.WantsBarrier = true;
  step(T, At);
}

void Block::releaseWavesIfComplete() {
  if (!WavesAtBarrier || WavesAtBarrier != LiveWarps)
    return;
  WavesAtBarrier = 0;
  if (Check)
    Check->synchronizeTeam();
  for (uint32_t Index = 0; Index < Warps.size(); ++Index)
    if (LaneMask Lanes = std::exchange(Warps[Index].AtBarrier, 0))
      wake(Index, Lanes);
}

} // namespace ferry::sim
