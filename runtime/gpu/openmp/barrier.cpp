// The barrier of a parallel region, for any number of threads.
#include "runtime/gpu/openmp/barrier.h"

#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/openmp/events.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// The barrier word counts the warps that have arrived below this bit, and generations from it up.
constexpr uint32_t Generation = 1U << 16;

/// One lane of each of \p Warps warps calls it.
void meetOtherWarps(uint32_t Warps) {
  uint32_t &Word = team().BarrierWord;
  gpu::fence(gpu::Scope::Team);
  const uint32_t Before = relaxed::fetchAdd(Word, 1);
  if (Before % Generation == Warps - 1)
    relaxed::fetchAdd(Word, Generation - Warps);
  else
    while (relaxed::load(Word) / Generation == Before / Generation)
      gpu::pause();
  gpu::fence(gpu::Scope::Team);
}

/// Hardware barriers count whole warps, so they would wait for a last warp's idle lanes.
[[gnu::noinline]] void softwareBarrier(uint32_t Size) {
  const gpu::LaneMask Members = firstLanes(lanesAmongFirst(Size));
  gpu::syncLanes(Members);
  if (Size <= gpu::warpSize())
    return;
  if (laneId() == 0)
    meetOtherWarps(divideCeil(Size, gpu::warpSize()));
  gpu::gatherLanes(Members);
  gpu::syncLanes(Members);
}

} // namespace

void ferry::device::regionBarrier(uint32_t Size) {
  if (Size == 1)
    return;
  announceBarrier(Size);
  gatherWarp(Size);
  if (Size == gpu::blockSize())
    return gpu::blockBarrier();
  if (Size % gpu::warpSize() == 0 && gpu::tryWarpsBarrier(Size / gpu::warpSize()))
    return;
  softwareBarrier(Size);
}

extern "C" {

void __kmpc_barrier(const Ident *, RegionHint Hint) {
  awaitDescendants();
  regionBarrier(currentPlace(Hint).Size);
}

/// Returns whether the region was cancelled.
int32_t __kmpc_cancel_barrier(const Ident *Where, RegionHint Hint) {
  __kmpc_barrier(Where, Hint);
  return 0;
}

} // extern "C"
