// Kernels that clang starts without the runtime's prologue.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// The team's state is junk in bare kernels, constructors and destructors. This gives a prologue to
/// those that can reach the state; the others stay bare.
bool startPlainKernels(llvm::Module &M);

} // namespace ferry::passes
