// Atomics on a thread's own variables.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// PTX has no atomics on a thread's stack, and none are needed there. This makes them plain. Where
/// the pointer may lead to the stack or elsewhere, the code asks at run time.
bool lowerStackAtomics(llvm::Function &F);

} // namespace ferry::passes
