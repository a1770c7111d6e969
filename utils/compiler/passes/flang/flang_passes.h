// The steps of the plugin that gives flang's GPU code the shape of clang's. They run on each file,
// before any optimization.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::wrapper {

/// Lets a kernel's main thread hand parallel regions to its workers.
void mendGenericKernels(llvm::Module &M);

/// Tells the runtime which teams reductions take place inside a parallel region.
void markReductionsInRegions(llvm::Module &M);

/// The optimizer takes the runtime's loops to start no parallel region, whatever their bodies do,
/// and dismisses a kernel's workers. This calls them by names that it does not know.
void exposeRegionsInLoops(llvm::Module &M);

/// Sends intrinsic mathematics to the vendor's library, and links what is needed of that.
void linkMathematics(llvm::Module &M);

} // namespace ferry::wrapper
