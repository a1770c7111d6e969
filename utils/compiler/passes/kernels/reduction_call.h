// A reduction as clang and flang write it: `if (reduce(list, callbacks) == 1) finish();`.
#pragma once

#include "utils/compiler/passes/common/reduction_list.h"

#include <llvm/IR/Dominators.h>

namespace ferry::passes {

struct ReductionCall : ReductionList {
  /// Nothing unless \p Call has the usual form.
  static std::optional<ReductionCall> of(llvm::CallInst &Call);

  /// The blocks that add the result to the original variables.
  llvm::SmallVector<llvm::BasicBlock *> finish(const llvm::DominatorTree &Tree) const;
  /// Deletes the call and its list. The threads for which \p Finishes holds go on to the finish.
  void replace(llvm::Value *Finishes);

  llvm::BranchInst *Branch;
};

/// The calls in \p F that reduce over teams.
llvm::SmallVector<llvm::CallInst *> teamsReductionsIn(llvm::Function &F);

} // namespace ferry::passes
