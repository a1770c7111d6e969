// Which `simd` and `loop` loops can use the lanes, and which of a nest should.
#pragma once

#include "utils/compiler/passes/kernels/carried_value.h"
#include "utils/compiler/passes/kernels/rounds.h"

namespace ferry::passes {

/// A loop of sequential code whose iterations may run side by side.
struct LaneLoop {
  CountedLoop Counted;
  llvm::SmallVector<CarriedValue> Carried;
  /// The variables on the stack that it may write: each iteration's own, and the team's.
  llvm::SmallVector<llvm::AllocaInst *> Private, Shared;
  Pace Kept;
};

/// Whether it is a `simd` or `loop` loop that allows more than one iteration at a time.
bool allowsLanes(const llvm::Loop &Blocks);

/// The loop in \p Nest, itself included, whose neighbouring iterations touch the least memory.
/// Adds to \p Remarks why others cannot use the lanes.
std::optional<LaneLoop> bestLaneLoop(Draft &Kernel, llvm::Loop &Nest,
                                     llvm::SmallVectorImpl<Remark> &Remarks);

/// Whether the iterations of a loop over teams should go to all threads, each of which then acts as
/// a team of its own. \p LastFlag is that of its call to the runtime.
bool shouldSpread(Draft &Kernel, const CountedLoop &OverTeams, const llvm::Value *LastFlag);

} // namespace ferry::passes
