#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace ferry::sim::check {

/// The loads whose values are sure to reach a branch, an address, a store or a call. In unoptimized
/// code that is nearly all of them, if its locals are still in memory.
llvm::DenseSet<const llvm::Instruction *> findEffectiveLoads(llvm::Function &F);

} // namespace ferry::sim::check
