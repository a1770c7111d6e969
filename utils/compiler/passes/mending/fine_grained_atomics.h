// Atomics on memory that an AMD GPU shares with the host.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

// Clang marks every atomic as not on such memory. The code generator then picks instructions that
// do nothing there: on gfx90a, every floating-point one. Without the mark it makes a loop of
// compare-and-swap, which works anywhere.

/// Removes the marks from a file that requires unified_shared_memory.
bool unmarkSharedAtomics(llvm::Module &M);

/// At the link: keeps the mark where the address is in a variable of the image. Where it comes from
/// a kernel's parameters, makes both forms, and the host chooses at each launch. Removes the rest.
bool guardFastAtomics(llvm::Module &M);

} // namespace ferry::passes
