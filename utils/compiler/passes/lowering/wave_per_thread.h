// An AMD wavefront has one program counter, so a lane that waits for another of its own waits for
// ever. In a kernel that may do so, only the first lane of each wavefront runs. The kernel gets its
// own copy of the code that it calls, in which a warp has one lane.
#pragma once

#include <llvm/IR/PassManager.h>

namespace ferry::passes {

/// Before kernels are lowered: marks them, and limits their teams to the wavefronts of a block.
bool markWaitingKernels(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

/// Afterwards: gives the marked kernels their copies, and all others their lanes.
bool giveThreadsWavefronts(llvm::Module &M);

} // namespace ferry::passes
