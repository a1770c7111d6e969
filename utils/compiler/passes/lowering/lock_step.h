// Locks among the lanes of one AMD wavefront.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Turns each locked section into a loop in which the lanes take turns. A section that it cannot
/// convert keeps its omp_set_lock, which reports lanes that would hang.
bool retryLocksInLockStep(llvm::Module &M);

} // namespace ferry::passes
