// A loop in which each worker takes every n-th iteration.
#pragma once

#include "utils/compiler/passes/kernels/draft.h"

#include <llvm/Analysis/LoopInfo.h>

namespace ferry::passes {

/// A loop that tests in its header, and leaves only from there.
struct CountedLoop {
  CountedLoop(llvm::Loop &Blocks, llvm::PHINode &Index)
      : Blocks(&Blocks), Index(&Index),
        Test(llvm::cast<llvm::BranchInst>(Index.getParent()->getTerminator())) {}
  /// Nothing unless \p Index is a phi in the header of such a loop.
  static std::optional<CountedLoop> of(llvm::Value *Index, llvm::LoopInfo &Loops);

  llvm::BasicBlock *before() const { return Blocks->getLoopPreheader(); }
  llvm::BasicBlock *latch() const { return Blocks->getLoopLatch(); }
  /// Whether the index goes up by one.
  bool countsByOne() const;

  llvm::Loop *Blocks;
  llvm::PHINode *Index;
  /// Its first successor is the body.
  llvm::BranchInst *Test;
};

struct Iterations {
  /// They are numbered from zero. It is known before the loop.
  llvm::Value *Count;
  /// The count is below half of its type's range.
  bool IsSigned;
  Workers Among;
  /// The address of a 32-bit flag that says whether the worker has run the last one, or null.
  llvm::Value *LastFlag = nullptr;
};

/// \p Index is that of a CountedLoop. It changes no blocks, but analyzes them afresh.
void makeStrided(Draft &Kernel, llvm::PHINode &Index, const Iterations &Dealt);

} // namespace ferry::passes
