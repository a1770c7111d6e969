// A loop whose lanes go in step, a round of neighbouring iterations at a time.
#pragma once

#include "utils/compiler/passes/kernels/strided_loop.h"

namespace ferry::passes {

/// How the lanes must keep step so that a loop's dependences hold.
struct Pace {
  bool isFree() const { return Lanes == AllThreads && Stores.empty(); }

  /// The most iterations in a round.
  uint64_t Lanes = AllThreads;
  /// All lanes make each of these between two barriers. Every iteration makes them, in this order.
  llvm::SmallVector<llvm::Instruction *> Stores;
};

/// \p Loop counts from zero to \p Count, in a region of all the team's threads.
void makeRounds(const CountedLoop &Loop, llvm::Value *Count, const Pace &Kept);

} // namespace ferry::passes
