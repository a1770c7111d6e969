#include "runtime/gpu/openmp/deposit.h"

#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/gpu.h"

namespace ferry::device {

[[gnu::always_inline]] RecordClaim claimRecord(const ReductionScratch &Scratch) {
  if (gpu::blockCount() <= Scratch.Capacity) [[likely]]
    return {gpu::blockId(), true};
  // Teams that must share records go in order of arrival, not of number. So a team only ever waits
  // for ones that are already running, whichever order the GPU starts them in.
  const uint32_t Turn = relaxed::countRound(Scratch.Arrived, gpu::blockCount() - 1);
  const uint32_t Index = Turn & (Scratch.Capacity - 1);
  while (relaxed::load(Scratch.Deposited) < Turn - Index)
    gpu::pause();
  gpu::acquireFence();
  return {Index, Turn == Index};
}

[[gnu::always_inline]] bool finishDeposit(const ReductionScratch &Scratch) {
  gpu::releaseFence();
  if (relaxed::countRound(Scratch.Deposited, gpu::blockCount() - 1) != gpu::blockCount() - 1)
    return false;
  gpu::acquireFence();
  return true;
}

uint32_t recordsInUse(const ReductionScratch &Scratch) {
  return min(gpu::blockCount(), Scratch.Capacity);
}

} // namespace ferry::device
