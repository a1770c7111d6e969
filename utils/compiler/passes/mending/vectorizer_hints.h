// Clang orders each `simd` loop to be vectorized, and warns wherever that fails: always on a GPU,
// and often in the host's version of a region that is written for one.
#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

/// Withdraws the order in GPU code, and makes a wish of it in a CPU's target regions.
bool softenVectorizerHints(llvm::Function &F);

} // namespace ferry::passes
