// The variables on a function's stack.
#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

/// The generic address of a new variable on the stack of \p F.
llvm::Value *addLocal(llvm::Function &F, llvm::Type *Stored, llvm::Align Alignment = {});

/// Removes the calls that save and restore the stack's top, unless \p F has an array of run-time
/// length.
void dropStackMarks(llvm::Function &F);

} // namespace ferry::passes
