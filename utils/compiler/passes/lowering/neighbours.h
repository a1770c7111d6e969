// A stencil's accesses differ by whole rows and planes, but each subscript such as `a(i, j + 1)`
// has 64-bit products of its own. LLVM shares them only where the indices rise by a fixed step, and
// those of a collapsed loop do not.
#pragma once

#include <llvm/IR/PassManager.h>

namespace ferry::passes {

/// In each loop, computes one offset for all neighbouring elements, and reaches them by steps that
/// are computed before the loop.
bool stepToNeighbours(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

} // namespace ferry::passes
