// Keeps tasks and doacross loops from costing other kernels anything.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ferry::passes {

/// Marks the functions that only kernels without a feature run.
bool markUnusedFeatures(llvm::Module &M);

/// In a marked function, removes the runtime's questions about the feature. It takes effect once
/// the runtime's code has been inlined there.
bool dropQueries(llvm::Function &F);

} // namespace ferry::passes
