// Functions' static variables in GPU code.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Clang lets every GPU thread that finds a function's static variable uninitialized initialize it.
/// This has one do so, under a lock, while the others wait.
bool lockStaticInitializers(llvm::Module &M);

/// Does what a CPU's start files do for a file whose static variables register destructors: defines
/// `__dso_handle`, and runs them when the image is unloaded.
bool finalizeStatics(llvm::Module &M);

} // namespace ferry::passes
