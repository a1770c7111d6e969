// Turns the calls of the general runtime that clang and flang write into the loops, barriers and
// shuffles that a programmer would. See docs/device-runtime.md.
#pragma once

#include <llvm/IR/PassManager.h>

namespace ferry::passes {

/// Lowers each kernel that was frozen, or leaves it as it is. Then thaws all functions.
bool lowerKernels(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

/// Given a small bound on the block, ptxas spends registers freely on relocatable code, at the cost
/// of occupancy. Such a block fits whatever the registers, so this drops the bound.
bool dropSmallBlockBound(llvm::Function &F);

} // namespace ferry::passes
