// Atomics that the hardware lacks.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Clang turns most of them into calls, which take a lock, but leaves some as instructions. AMD's
/// back end rejects those, and NVIDIA's would bypass the lock. This turns them into the same calls.
bool callWideAtomics(llvm::Module &M);

} // namespace ferry::passes
