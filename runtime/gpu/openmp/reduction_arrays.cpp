// Room for a reduction's private copies of an array whose length is not a constant.
//
// A GPU holds far more threads than its heap holds copies. So where the copies do not fit on the
// stack, a team waits until enough of the other teams' are freed.
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/openmp/barrier.h"
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// For the copies of one list item. A single team may exceed it.
constexpr uint64_t Budget = 1 << 20;

/// A team that holds a share waits only for that of an inner construct, so some team always runs.
void awaitShare(uint64_t &InUse, uint64_t Bytes) {
  for (;; gpu::pause()) {
    uint64_t Used = relaxed::load(InUse);
    if ((Used == 0 || Used + Bytes <= Budget) &&
        relaxed::compareExchange(InUse, Used, Used + Bytes))
      return;
  }
}

} // namespace

extern "C" {

/// All threads that meet the construct call it. \p InUse counts the item's bytes in all launches.
void *__ferry_take_reduction_array(uint64_t Bytes, void *OnStack, uint64_t StackBytes,
                                   uint64_t &InUse) {
  const Mode ExecMode = team().ExecMode;
  const bool IsTeamsCopy = level() == 0 && ExecMode == Mode::Generic;
  if (Bytes <= StackBytes && !IsTeamsCopy)
    return OnStack;
  if (level() > 1 || ExecMode == Mode::Plain) {
    // Such a thread is on its own, and may be unable to wait for the others of its warp.
    __atomic_fetch_add(&InUse, Bytes, __ATOMIC_RELAXED);
    return allocateShared(Bytes);
  }
  const Place Self =
      level() == 0 && !IsTeamsCopy ? Place{gpu::threadId(), gpu::blockSize()} : currentPlace();
  if (Self.Id == 0)
    awaitShare(InUse, Bytes * Self.Size);
  regionBarrier(Self.Size);
  return allocateShared(Bytes);
}

void __ferry_free_reduction_array(void *Block, uint64_t Bytes, const void *OnStack,
                                  uint64_t &InUse) {
  if (Block == OnStack)
    return;
  releaseShared(Block, Bytes);
  __atomic_fetch_sub(&InUse, Bytes, __ATOMIC_RELAXED);
}

} // extern "C"
