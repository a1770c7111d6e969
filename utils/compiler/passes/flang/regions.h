// Gives flang's parallel regions the shape of clang's.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Lets a kernel's main thread hand parallel regions to its workers.
bool mendGenericKernels(llvm::Module &M);

/// Tells the runtime which teams reductions take place inside a parallel region.
bool markReductionsInRegions(llvm::Module &M);

} // namespace ferry::passes
