// Fortran's intrinsic mathematics on a GPU.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Sends it to the vendor's library, and links what is needed of that.
bool linkMathematics(llvm::Module &M);

} // namespace ferry::passes
