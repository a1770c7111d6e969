// What a lowered kernel needs of its team. See utils/compiler/passes/kernels.
#include "runtime/gpu/openmp/barrier.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

#define FERRY_INLINE [[gnu::always_inline]]

extern "C" {

FERRY_INLINE uint32_t __ferry_thread_id() { return gpu::threadId(); }
FERRY_INLINE uint32_t __ferry_block_size() { return gpu::blockSize(); }
FERRY_INLINE uint32_t __ferry_team_id() { return gpu::blockId(); }
FERRY_INLINE uint32_t __ferry_team_count() { return gpu::blockCount(); }
FERRY_INLINE float __ferry_reciprocal(float Value) { return gpu::reciprocal(Value); }

FERRY_INLINE void __ferry_team_barrier() { gpu::alignedBarrier(); }
/// The program's own barriers, which threads may reach by different ways.
FERRY_INLINE void __ferry_region_barrier(uint32_t Threads, bool /*IsExplicit*/) {
  announceBarrier(Threads);
  gpu::blockBarrier();
}
/// The optimizer may not copy it into the branches that lead to it.
FERRY_INLINE void __ferry_keep_together() { gpu::syncLanes(~gpu::LaneMask{0}); }
/// Goes before a barrier or a reduction, in a kernel whose callees may spin.
FERRY_INLINE void __ferry_gather(uint32_t Threads) { gatherWarp(Threads); }

// These keep the team's state true in a kernel that still calls the general runtime.

/// The whole team calls it, before a region of \p Size of its \p Threads.
FERRY_INLINE void __ferry_resize_region(uint32_t Size, uint32_t Threads) {
  gatherWarp(Threads);
  gpu::alignedBarrier();
  if (gpu::threadId() == 0)
    team().RegionSize = Size;
  gpu::alignedBarrier();
}

FERRY_INLINE void __ferry_enter_region(uint32_t Level) { setLevel(Level); }

FERRY_INLINE void __ferry_leave_region(uint32_t Level) {
  endImplicitTask();
  setLevel(Level - 1);
}

} // extern "C"
